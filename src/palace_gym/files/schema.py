"""Checking data against a pydantic model, with errors in the project's own words."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from palace_gym.errors import InputError, unknown
from palace_gym.files.limits import MAX_TEXT_LENGTH, MAX_YAML_DEPTH
from palace_gym.files.yaml_file import KeyPath, Source

Name = Annotated[str, Field(min_length=1, max_length=MAX_TEXT_LENGTH)]
AsList = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Upper = BeforeValidator(lambda value: value.strip().upper() if isinstance(value, str) else value)


class Schema(BaseModel):
    """Fails closed: an unknown key is an error that suggests the nearest known one."""

    model_config = ConfigDict(
        frozen=True, populate_by_name=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            keys = [field.alias or name for name, field in cls.__pydantic_fields__.items()]
            for key in data:
                if key not in keys and key not in cls.__pydantic_fields__:
                    context = {"key": key, "problem": str(unknown("key", key, keys))}
                    raise PydanticCustomError("unknown_key", "{problem}", context)
        return data

    def to_dict(self) -> dict[str, Any]:
        """Plain data that validates to the same model."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


_Model = TypeVar("_Model", bound=BaseModel)


def validate(
    model: type[_Model], data: Any, source: Source, under: KeyPath = (), step_seconds: float | None = None
) -> _Model:
    data = with_sets_sorted(data)
    try:
        return model.model_validate(data, context={"step_seconds": step_seconds})
    except ValidationError as errors:
        # Of a union's branches, the one that got furthest is the one that was meant.
        first = errors.errors()[0]
        related = [error for error in errors.errors() if error["loc"][:1] == first["loc"][:1]]
        error = max(related, key=lambda error: len(_path_in(data, error)))
        raise InputError(f"{source.place(*under, *_path_in(data, error))}: {_problem(error)}") from None


def with_sets_sorted(data: Any, depth: int = 0) -> Any:
    """Each set becomes a sorted list, since its own order differs from one process to the next."""
    if depth > MAX_YAML_DEPTH:
        return data
    if isinstance(data, set | frozenset):
        return sorted((with_sets_sorted(member, depth + 1) for member in data), key=repr)
    if isinstance(data, dict):
        return {key: with_sets_sorted(value, depth + 1) for key, value in data.items()}
    if type(data) in (list, tuple):
        return type(data)(with_sets_sorted(item, depth + 1) for item in data)
    return data


def check_format(data: dict[str, Any], newest: int, source: Source) -> None:
    """A file without `format` is read as the first version."""
    given = str(data.get("format", 1)).removesuffix(".0")
    if not given.isdecimal():
        raise InputError(f"{source.place('format')}: it must be a whole number. Write `format: {newest}`.")
    if given not in map(str, range(1, newest + 1)):
        raise InputError(
            f"{source.place('format')}: this release reads formats up to {newest}, not "
            f"'{given}'. Upgrade palace-gym, or write `format: {newest}`."
        )


def _path_in(data: Any, error: ErrorDetails) -> KeyPath:
    """The error's location without pydantic's labels for branches and wrapped lists."""
    path: list[str | int] = []
    for key in error["loc"]:
        in_list = isinstance(data, list) and isinstance(key, int)
        if in_list or (isinstance(data, dict) and key in data):
            data = data[key]
            path.append(key)
    if error["type"] == "unknown_key":
        path.append(str(error["ctx"]["key"]))
    return tuple(path)


def _problem(error: ErrorDetails) -> str:
    kind = error["type"]
    given = error["input"]
    if kind == "missing":
        return f"the key '{error['loc'][-1]}' is missing. Add it."
    if kind == "literal_error":
        return str(unknown("value", given, str(error["ctx"]["expected"]).split("'")[1::2]))
    if kind in ("unknown_key", "value_error"):
        return error["msg"].removeprefix("Value error, ")
    if kind == "too_long":
        return f"it has more than the limit of {error['ctx']['max_length']:,} entries. Use fewer."
    if kind == "int_parsing_size":
        return "the number has too many digits. Give a smaller one."
    wanted = "be a mapping of keys to values" if kind in ("model_type", "dict_type") else None
    wanted = wanted or error["msg"].split(" should ", 1)[-1].split(", unable to")[0]
    shown = "nothing" if given is None else repr(given)[:60]
    return f"it must {wanted}, but is {shown}."
