"""Reports as facts in a store, each with its witness and time.

`infusion pump 2` / `seen at` / `ward 3` is a sighting, and the relation `missing from` withdraws it.
`infusion pump` / `usually at ward 3` / `yes` makes a search for that kind look there early.
"""

from collections.abc import Iterable
from datetime import UTC, datetime

from palace_gym.memory import Note

SEEN_AT = "seen at"
MISSING_FROM = "missing from"
USUALLY_AT = "usually at "  # the place is part of the relation, since a kind has several
YES = "yes"

_UNDATED = datetime.min.replace(tzinfo=UTC)


def sightings_in(notes: Iterable[Note], items: Iterable[str]) -> dict[str, str]:
    """The place of each item's last sighting, unless that was withdrawn."""
    names = {name.casefold(): name for name in items}
    places: dict[str, str] = {}
    for note in sorted(notes, key=lambda note: note.time or _UNDATED):
        item = names.get(note.subject.casefold())
        relation = note.relation.replace("_", " ").casefold()
        if item and relation == SEEN_AT:
            places[item] = note.value
        elif item and relation == MISSING_FROM and places.get(item) == note.value:
            del places[item]
    return places


def usual_places_in(notes: Iterable[Note], kinds: Iterable[str]) -> dict[str, tuple[str, ...]]:
    names = {name.casefold(): name for name in kinds}
    places: dict[str, set[str]] = {}
    for note in notes:
        kind = names.get(note.subject.casefold())
        if kind and note.relation.startswith(USUALLY_AT) and note.value.casefold() == YES:
            places.setdefault(kind, set()).add(note.relation.removeprefix(USUALLY_AT))
    return {kind: tuple(sorted(named)) for kind, named in places.items()}
