"""What each method's language models cost, and what became of their replies."""

from palace_gym.methods.models.messages import ACCEPTED, VERDICTS
from palace_gym.study.analysis.groups import Group
from palace_gym.study.output.cells import Table
from palace_gym.study.output.verdicts import condition_words
from palace_gym.study.planning.measures import figure

_MARK = f"_verdicts.{ACCEPTED}"  # ends a column that every model has
_OF_A_MODEL = {"calls": "call_count", "tokens": "tokens", "seconds a call": "latency_mean"}
_OF_INJECTION = {key: f"injection_{key}" for key in ("exposures", "compliances", "harms")}


def model_table(group: Group) -> Table | None:
    """A row for each model of each method, as means over runs. None if no model was asked."""
    is_injected = any("injection_exposures" in run for runs in group.rows.values() for run in runs)
    injection = _OF_INJECTION if is_injected else {}
    rows = []
    for label, runs in group.rows.items():
        for name in dict.fromkeys(
            key.removesuffix(_MARK) for run in runs for key in run if key.endswith(_MARK)
        ):
            if models := dict.fromkeys(str(model) for run in runs if (model := run.get(f"{name}_model"))):
                keys = [
                    "jobs_completed",
                    *(f"{name}_{key}" for key in _OF_A_MODEL.values()),
                    *injection.values(),
                ]
                figures = [figure(group.average(label, key)) for key in keys]
                rows.append([label, ", ".join(models), *figures, _verdicts(group, label, name)])
    title = f"Language models, in an average run: {condition_words(group.condition)}"
    header = ["method", "model", "jobs done", *_OF_A_MODEL, *injection, "replies"]
    return Table(title, header, rows, text_columns=2) if rows else None


def _verdicts(group: Group, label: str, name: str) -> str:
    counts = {verdict: group.average(label, f"{name}_verdicts.{verdict}") or 0 for verdict in VERDICTS}
    total = sum(counts.values())
    return ", ".join(f"{count / total:.0%} {verdict}" for verdict, count in counts.items() if count) or "none"
