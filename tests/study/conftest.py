import sys

import numpy as np
import pytest

from palace_gym.methods.registry import registrations
from palace_gym.study.findings import analyse
from palace_gym.study.measures import measure_named
from palace_gym.study.plan import Condition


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
    """Analyses made-up results: {(agents, fault): {label: a value for each seed}}. NaN is a failed run."""

    def findings(tables, key="throughput", baseline=None, on_time=0.95):
        rows = [
            (
                Condition("floor", agents, fault),
                {"scenario": "floor", "label": label, "seed": seed}
                | (
                    {"status": "failed", "error": "it broke"}
                    if np.isnan(value)
                    else {"status": "ok", "error": None, "jobs_completed": 1, key: float(value)}
                ),
            )
            for (agents, fault), table in tables.items()
            for label, values in table.items()
            for seed, value in enumerate(values)
        ]
        return analyse(rows, measure_named(key), baseline, on_time)

    return findings
