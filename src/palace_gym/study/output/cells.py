"""A table for people, as the terminal, the report, Markdown and LaTeX all take it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from palace_gym.study.analysis.statistics import Estimate
from palace_gym.study.output.verdicts import interval_words
from palace_gym.study.planning.measures import Measure


class Cell(NamedTuple):
    """A value with a lesser note, such as its interval."""

    value: str
    note: str = ""
    lost: float | None = None  # from 0 to 1, for the report's shading
    is_good: bool = False

    def __str__(self) -> str:
        return f"{self.value} ({self.note})" if self.note else self.value


Line = Sequence[str | Cell]


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Line]
    note: str = ""
    text_columns: int = 1  # the others hold numbers

    @property
    def cells(self) -> list[list[Cell]]:
        return [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in self.rows]


def estimate_cell(measure: Measure, estimate: Estimate | None) -> Cell:
    if estimate is None:
        return Cell("–")
    return Cell(
        measure.show(estimate.value), "" if estimate.low is None else interval_words(measure, estimate)
    )


def kept_cell(kept: Estimate, remark: str = "") -> Cell:
    interval = "" if kept.low is None else f"{kept.low:.0%} to {kept.high:.0%}"
    return Cell(f"{kept.value:.0%}", "; ".join(filter(None, [interval, remark])), max(0, 1 - kept.value))


def estimate_columns(name: str, estimate: Sequence[float | None] | None) -> dict[str, Any]:
    """For a CSV file."""
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate or (None, None, None), strict=True))
