import json
from decimal import Decimal

import numpy as np
import pytest

import palace_gym
from palace_gym import WAIT, Method, Proposal
from palace_gym.cli.output.summary import print_summary
from palace_gym.referee import verify

LOOP = []
LOOP += [LOOP, LOOP]


class Reporter(Method):
    def __init__(self, report):
        self.report = report

    def propose(self, view):
        return Proposal([WAIT] * len(view.agents))

    def metrics(self):
        return self.report()


def recorded(report, folder):
    """The metrics as a strict reader finds them in the record, and the warnings about them."""
    result = palace_gym.run("lab", Reporter(report), steps=2, out=folder)
    manifest = json.loads((folder / "run.json").read_text(), parse_constant=pytest.fail)
    assert manifest["metrics"] == result.metrics and verify(folder).ok
    print_summary(result.metrics)
    return result.metrics, [warning for warning in result.warnings if "metric" in warning]


@pytest.mark.parametrize(
    ("value", "kept"),
    [
        (np.zeros(8), None),
        (float("nan"), None),
        (np.float32("-inf"), None),
        ({"a": [1, float("inf")]}, {"a": [1, None]}),
        ({1, 2}, None),
        (b"bytes", None),
        (1j, None),
        (LOOP, None),
        pytest.param(10**5_000, None, id="huge"),
    ],
)
def test_an_odd_metric_is_null_and_the_run_is_kept(value, kept, tmp_path):
    metrics, (warning,) = recorded(lambda: {"odd": value, "fine": 1}, tmp_path)
    assert (metrics["odd"], metrics["fine"]) == (kept, 1) and "'odd'" in warning


def test_numbers_and_keys_of_any_type_are_kept(tmp_path):
    by_agent = {10: np.int64(1), 2: (np.bool_(True), Decimal("0.5")), (0, 1): np.ones(1), "s": "\ud800"}
    metrics, warnings = recorded(lambda: {7: by_agent, "jobs_completed_late": "few"}, tmp_path)
    assert metrics["7"] == {"10": 1, "2": [True, 0.5], "(0, 1)": 1.0, "s": "\\ud800"} and not warnings


def test_a_name_of_the_run_s_is_refused_aloud(tmp_path):
    metrics, warnings = recorded(lambda: {"steps": 99, "solved": True}, tmp_path)
    assert metrics["steps"] == 2 and "solved" not in metrics and len(warnings) == 2


@pytest.mark.parametrize(
    ("report", "cause"), [(lambda: {"mean": 0 / 0}, "ZeroDivision"), (lambda: None, "None")]
)
def test_a_slip_in_metrics_does_not_lose_the_run(report, cause, tmp_path):
    metrics, (warning,) = recorded(report, tmp_path)
    assert metrics["steps"] == 2 and cause in warning
