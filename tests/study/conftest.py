import sys

import numpy as np
import pytest

from palace_gym.methods.plugins import registrations
from palace_gym.study.analysis.comparison import Criteria
from palace_gym.study.analysis.findings import analyse
from palace_gym.study.planning.measures import measure_named
from palace_gym.study.planning.runs import Condition


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test works in its own folder, and its plug-ins are forgotten after it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    before = dict(registrations)
    yield
    registrations.clear()
    registrations.update(before)


@pytest.fixture
def findings_of():
    """Analyses made-up results: {(agents, fault): {label: for each seed a value, or a dict of metrics}}.

    NaN is a failed run.
    """

    def outcome(key, value):
        if not isinstance(value, dict) and np.isnan(value):
            return {"status": "failed", "error": "it broke"}
        return {"status": "ok", "error": None} | (value if isinstance(value, dict) else {key: float(value)})

    def findings(tables, key="throughput", **criteria):
        rows = [
            (
                Condition("floor", agents, fault),
                {"scenario": "floor", "label": label, "seed": seed} | outcome(key, value),
            )
            for (agents, fault), table in tables.items()
            for label, values in table.items()
            for seed, value in enumerate(values)
        ]
        return analyse(rows, Criteria(measure_named(key), **criteria))

    return findings
