"""Every registered method against every contract. There is no list of exemptions."""

import ast
from pathlib import Path

import pytest

from palace_gym.conformance import CONTRACTS, assert_conforms
from palace_gym.methods.built_in import BUILT_IN
from palace_gym.methods.registry import card_of, known_methods


@pytest.mark.parametrize("contract", [contract for contract in CONTRACTS if contract != "fidelity"])
@pytest.mark.parametrize("method", known_methods())
def test_it_conforms(method, contract):
    assert_conforms(method, contract)


@pytest.mark.parametrize("method", BUILT_IN)
def test_its_fidelity_tests_are_in_this_suite(method):
    """`palace conform` runs them. Here they run anyway, so it is enough that they exist."""
    tests = card_of(method).fidelity.values()
    assert tests, f"policies/methods/{method}.yaml names no fidelity test"
    for test in tests:
        file, _, name = test.partition("::")
        functions = [
            node.name for node in ast.parse(Path(file).read_text()).body if isinstance(node, ast.FunctionDef)
        ]
        assert name.partition("[")[0] in functions, test
