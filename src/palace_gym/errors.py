"""The errors that users see."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

_MOST_LISTED = 12


class InputError(ValueError):
    """Bad input. The message names the place and the fix; the command exits with 2."""


class UnknownParameterError(InputError):
    """A method was given a parameter that it does not have."""

    def __init__(self, message: object, key: str = "") -> None:
        super().__init__(str(message))
        self.key = key


class MethodError(RuntimeError):
    """A method raised or proposed what is no plan. The message names it, the step and the cause."""


def unknown(what: str, name: object, known: Iterable[str], place: str = "") -> InputError:
    """The error for a name that is not among `known`, with the nearest one as the fix."""
    choices = list(known)
    but_for_case = [
        choice for choice in choices if choice.casefold() == str(name).casefold() and choice != name
    ]
    nearest = but_for_case or get_close_matches(str(name), choices, n=1)
    if nearest:
        fix = f"Did you mean '{nearest[0]}'?"
    elif choices:
        more = ", ..." if len(choices) > _MOST_LISTED else "."
        fix = f"Choose from: {', '.join(choices[:_MOST_LISTED])}{more}"
    else:
        fix = "None is defined; define it first."
    return InputError(f"{place}{': ' if place else ''}unknown {what} '{name}'. {fix}")


def unread(
    what: str, names: Sequence[str], known: Iterable[str], other_names: Mapping[str, Iterable[str]]
) -> str:
    """The notice for columns or attributes that are passed over, each with the nearest of `known`.

    `other_names` has what other tools call our keys.
    """
    meanings = {word: key for key in known for word in (key, *other_names.get(key, ()))}
    listed = []
    for name in names:
        nearest = get_close_matches(name.lower(), meanings, n=1, cutoff=0.75)
        listed.append(f"'{name}' (did you mean '{meanings[nearest[0]]}'?)" if nearest else f"'{name}'")
    return f"these {what} are not read: {', '.join(listed)}."
