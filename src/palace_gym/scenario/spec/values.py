"""Kinds of value that several keys take."""

from typing import Annotated

from pydantic import Field

from palace_gym.files.schema import AsList, Name

Places = Name | Annotated[tuple[Name, ...], Field(min_length=1)]  # a tag, an id or a zone; or ids
Names = Annotated[tuple[Name, ...], AsList, Field(min_length=1)]
Share = Annotated[float, Field(ge=0, le=1e9)]
