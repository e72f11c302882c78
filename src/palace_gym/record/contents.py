"""What a record holds, apart from the files that hold it."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]

PER_STEP = ("proposed", "executed", "reasons", "claims", "causes", "blockers")  # each [step, agent]
ON_SITES = ("places", "headings", "charges")  # likewise, as each step ends; `start` has them for time 0
TABLES = ("events", "jobs")  # any other array of a chunk is an optional table, such as `stops`

# What the manifest says of its `service_times` and its `causes`, if they leave nothing out.
OF_ALL_JOBS = "of all jobs"
OF_ALL_STEPS = "of all steps"


class Contents(NamedTuple):
    """Each part is read when it is asked for."""

    manifest: dict[str, Any]
    scenario: Callable[[], dict[str, Any]]
    floor: Callable[[], dict[str, Any]]
    start: Callable[[], Arrays]
    chunks: Callable[[], Iterator[Arrays]]
