"""The contracts that every method is held to, in the real simulation.

In your own tests:

    @pytest.mark.parametrize("contract", CONTRACTS)
    def test_my_method(contract):
        assert_conforms("my_method", contract, plugin="my_method.py")
"""

from palace_gym.conformance.contracts import CONTRACTS, Outcome, assert_conforms, check

__all__ = ["CONTRACTS", "Outcome", "assert_conforms", "check"]
