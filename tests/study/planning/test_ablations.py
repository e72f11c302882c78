import pytest

from palace_gym import InputError
from palace_gym.study.planning.plan import Plan
from palace_gym.study.planning.spec import load_study


def variants(methods):
    plan = Plan(load_study(None, {"scenarios": "lab", "methods": methods, "ablate": True}))
    return {variant.label: variant.parameters for variant in plan.variants}


def test_ablate_adds_a_variant_for_each_mechanism():
    assert variants("ripple_effect,baseline_nearest") == {
        "ripple_effect": {},
        "baseline_nearest": {},
        "ripple_effect ablate=bounds": {"ablate": "bounds"},
        "ripple_effect ablate=congestion": {"ablate": "congestion"},
    }


def test_it_is_refused_where_there_is_nothing_to_switch_off():
    with pytest.raises(InputError, match="no mechanisms"):
        variants("baseline_nearest")
