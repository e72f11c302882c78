"""The kinds of floor that `palace.generate` can name."""

from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from palace_gym.errors import unknown
from palace_gym.scenario.generators.building import Building
from palace_gym.scenario.generators.grids import Maze, Random, Rooms, Warehouse
from palace_gym.scenario.generators.layout import Layout
from palace_gym.scenario.generators.wings import Wings

KINDS: dict[str, type[Layout]] = {
    "wings": Wings,
    "random": Random,
    "maze": Maze,
    "rooms": Rooms,
    "warehouse": Warehouse,
    "building": Building,
}


def _of_its_kind(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    kind = data.get("kind", "wings")
    if not isinstance(kind, str) or kind not in KINDS:
        raise ValueError(str(unknown("kind", kind, KINDS)))
    return KINDS[kind].model_validate(data)


AnyLayout = Annotated[SerializeAsAny[Layout], BeforeValidator(_of_its_kind)]
