"""A policy: roles, what each permits, and the tokens that each holds."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from palace_gym.files.limits import MAX_STEPS
from palace_gym.files.schema import AsList, Lower, Name, Schema
from palace_gym.palace.parts import Speed
from palace_gym.world.rules import MAX_ROLES, MAX_TOKENS

POLICY_FORMAT = 1


class Grant(Schema):
    type: Name
    start: int = Field(0, ge=0, le=MAX_STEPS)
    end: int | None = Field(None, ge=0, le=MAX_STEPS)  # the first step at which it is no longer valid
    uses: int | None = Field(None, ge=1, le=MAX_STEPS)

    @model_validator(mode="after")
    def _has_a_window(self) -> "Grant":
        if self.end is not None and self.end <= self.start:
            raise ValueError("the token is never valid. Make `end` later than `start`.")
        return self


_GrantOrType = Annotated[
    Grant, BeforeValidator(lambda value: {"type": value} if isinstance(value, str) else value)
]
_Permission = Annotated[Literal["move", "carry", "queue", "start", "read"], Lower]


class Role(Schema):
    actions: Annotated[tuple[_Permission, ...], AsList]
    zones: Annotated[tuple[Name, ...], AsList] | None = None  # everywhere, if left out
    tokens: Annotated[tuple[_GrantOrType, ...], AsList] = ()
    speed: Speed | None = None  # in place of `motion.speed`

    @model_validator(mode="after")
    def _holds_each_token_once(self) -> "Role":
        if len({grant.type for grant in self.tokens}) < len(self.tokens):
            raise ValueError("the role holds one type of token twice. Keep one, with the wider window.")
        return self


class Policy(Schema):
    format: int = POLICY_FORMAT
    roles: dict[Name, Role] = Field(min_length=1, max_length=MAX_ROLES)  # the first is the default
    tokens: Annotated[tuple[Name, ...], AsList] = ()  # types that doors ask for and no role holds
    kernels: dict[Name, dict[str, Any]] = {}  # more methods: an allocator, a scheduler, a router, parameters

    @property
    def token_types(self) -> list[str]:
        held = [grant.type for role in self.roles.values() for grant in role.tokens]
        return list(dict.fromkeys([*held, *self.tokens]))

    @model_validator(mode="after")
    def _has_few_tokens(self) -> "Policy":
        if len(self.token_types) > MAX_TOKENS:
            raise ValueError(f"there are over {MAX_TOKENS} types of token. Merge some.")
        return self
