"""What a method's card promises: its budgets, and the tests of its fidelity."""

import os
import subprocess
import sys
from importlib.util import find_spec
from numbers import Real
from pathlib import Path
from typing import Any

from palace_gym.conformance.subject import Subject
from palace_gym.conformance.trials import BreachError, NotApplicableError, Trial
from palace_gym.errors import InputError
from palace_gym.methods.registry import parameter_values, plugin_of

_NESTED = "PALACE_IN_FIDELITY_TEST"
_BRIEF_OUTPUT = ("-qx", "--tb=line", "--color=no")


def budget(subject: Subject) -> str:
    budgets = subject.card.budgets
    if not budgets:
        raise NotApplicableError("its card states no budget")
    peaks: dict[str, Any] = dict.fromkeys(budgets, 0)
    for trial in (*subject.trials, *subject.faulty_trials):
        for metric, value in _spend(subject, trial).items():
            peaks[metric] = max(peaks[metric], value)
            # A bound that was never reached has not been tried, so halve it where the method allows.
            if tighter := _tightened(subject, trial, budgets[metric], value):
                _spend(subject, tighter)
    return ", ".join(f"{metric} reaches {peak:g}" for metric, peak in peaks.items()) + "; within bounds"


def fidelity(subject: Subject) -> str:
    tests = list(dict.fromkeys(subject.card.fidelity.values()))
    if not tests:
        raise NotApplicableError("its card names no test")
    if _NESTED in os.environ:
        raise NotApplicableError("this is one of its tests")
    missing = [test for test in tests if not Path(test.partition("::")[0]).is_file()]
    if missing and not plugin_of(subject.method):
        raise NotApplicableError("its tests are not installed; run this in a checkout")
    if missing:
        raise BreachError(f"its card names the test {missing[0]}, and there is no such file")
    if not find_spec("pytest"):
        raise NotApplicableError("its tests need pytest, which is not installed")
    pytest = [sys.executable, "-m", "pytest", *_BRIEF_OUTPUT, "-p", "no:cacheprovider", *tests]
    child = subprocess.run(
        pytest, env=os.environ | {_NESTED: "1"}, capture_output=True, text=True, errors="replace"
    )
    lines = [line for line in (child.stderr + child.stdout).splitlines() if line.strip()]
    if child.returncode:
        faults = [line for line in lines if line.startswith(("FAILED", "ERROR"))] or lines[-1:]
        raise BreachError(f"a test that its card names does not pass: {faults[0]}")
    return f"the tests of its card: {lines[-1].partition(' in ')[0]}"


def _spend(subject: Subject, trial: Trial) -> dict[str, Any]:
    metrics, parameters = trial.run().metrics, parameter_values(subject.build(trial))
    for metric, bound in subject.card.budgets.items():
        most = parameters.get(bound) if isinstance(bound, str) else bound
        if not isinstance(most, Real):
            raise BreachError(
                f"its card bounds {metric} by '{bound}', which is none of its numeric parameters", trial
            )
        if not isinstance(metrics.get(metric), Real):
            raise BreachError(f"its card bounds {metric}, but `metrics` gives no such number", trial)
        if metrics[metric] > most:
            named = f" ({bound})" if isinstance(bound, str) else ""
            raise BreachError(
                f"{metric} is {metrics[metric]:g}, over its bound of {float(most):g}{named}", trial
            )
    return {metric: metrics[metric] for metric in subject.card.budgets}


def _tightened(subject: Subject, trial: Trial, bound: float | str, spent: Any) -> Trial | None:
    if not isinstance(bound, str) or spent < 2:
        return None
    tighter = trial.changed({f"method.{bound}": int(spent // 2)})
    try:
        subject.build(tighter)
    except (InputError, BreachError):
        return None
    return tighter
