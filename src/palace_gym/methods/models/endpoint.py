"""Where the language model is. Only the command line and the environment say, never a scenario."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from palace_gym.errors import InputError

KEY_VARIABLE = "PALACE_LLM_API_KEY"
DEFAULT_TIMEOUT, LONGEST_TIMEOUT = 60.0, 3_600.0

_flags: ContextVar[dict[str, str]] = ContextVar("llm_flags")


@dataclass(frozen=True)
class Endpoint:
    """It holds no key, so no copy or pickle of a method does."""

    url: str
    model: str | None
    timeout: float
    place: str = field(compare=False)  # the flag or variable that gave the address
    key_variable: str = KEY_VARIABLE


@contextmanager
def llm_flags(url: str | None, model: str | None, timeout: float | None) -> Iterator[None]:
    """Within this the flags replace the environment's values, and an address chooses the `openai` backend."""
    given = {"url": url, "model": model, "timeout": timeout}
    token = _flags.set({name: str(value) for name, value in given.items() if value is not None})
    try:
        if _flags.get():
            read_endpoint()
        yield
    finally:
        _flags.reset(token)


def is_chosen_by_flag() -> bool:
    return "url" in _flags.get({})


def read_endpoint(server: str | None = None, model: str | None = None) -> Endpoint:
    """A named server has an address and a key of its own, and is never sent the other key."""
    flags = _flags.get({})
    if server and "url" in flags:
        raise InputError("--llm-url: method.server already names the server. Drop one.")
    if model and flags.get("model", model) != model:
        raise InputError("--llm-model: method.model names another model. Drop one.")
    url, place = _setting("url", server)
    if server and not url:
        raise InputError(f"method.server: '{server}' has no address. Put it in {place}.")
    model = model or _setting("model", server)[0] or None
    timeout = _checked_timeout(*_setting("timeout"))
    return Endpoint(_checked_url(url, place), model, timeout, place, _variable("api_key", server))


def model_identity(parameters: Mapping[str, Any] | None = None) -> dict[str, str]:
    """Which model answers a method with these parameters. It is empty if no server has an address.

    It holds neither the key nor the time-out, and an address that might hold a secret is left out.
    """
    server, model = (str((parameters or {}).get(key) or "") for key in ("server", "model"))
    try:
        url = _checked_url(*_setting("url", server))
    except InputError:  # a run that needs the address says what is wrong with it
        return {}
    return {"url": url, "model": model or _setting("model", server)[0]}


def read_key(variable: str = KEY_VARIABLE) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable}: it holds a character that no key has. Copy the key again.")
    return key


def _variable(name: str, server: str | None) -> str:
    return "_".join(filter(None, ("PALACE_LLM", name, server))).upper().replace("-", "_")


def _setting(name: str, server: str | None = None) -> tuple[str, str]:
    """Its value, and where that came from."""
    flags = _flags.get({})
    variable = _variable(name, server)
    if name in flags:
        return flags[name].strip(), f"--llm-{name}"
    return os.environ.get(variable, "").strip(), variable


def _checked_url(url: str, place: str) -> str:
    """No message repeats the address before it is known to hold no secret."""
    example = "such as http://127.0.0.1:8080/v1"
    if not url:
        raise InputError(f"the language model has no address. Give --llm-url or PALACE_LLM_URL, {example}.")
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or not url.isprintable() or " " in url:
        raise InputError(f"{place}: this is no web address. Give one {example}.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            f"{place}: the address holds a login or a query. Leave that out; a key goes in {KEY_VARIABLE}."
        )
    return url.rstrip("/").removesuffix("/chat/completions")


def _checked_timeout(text: str, place: str) -> float:
    try:
        seconds = float(text or DEFAULT_TIMEOUT)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= LONGEST_TIMEOUT:
        raise InputError(f"{place}: '{text}' is no time-out. Give seconds, over 0 and up to 3600.")
    return seconds
