"""Text and Markdown as notes: folder to wing, file to room, heading to closet, paragraph to drawer."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path, PurePosixPath

from palace_gym.files.text import check_line_count, read_text
from palace_gym.memory.ingest.front_matter import ISO_DATE, read_front_matter
from palace_gym.memory.notes import TITLE_SEPARATOR, Note, digest, read_stamps

# An embedder reads only the start of a text, so a longer paragraph is cut at lines or sentences.
_LONGEST_DRAWER = 1500
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_RULE = re.compile(r" {0,3}(={3,}|-{3,}|\*{3,}|_{3,})\s*")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")


def read_document(path: Path, source: PurePosixPath) -> tuple[list[Note], list[str]]:
    """Its notes and notices. An id holds a hash of its paragraph, so an edit elsewhere does not move it."""
    text = read_text(path)
    check_line_count(text, path)
    front = read_front_matter(text, path)
    header = front.values
    details = {key: header.get(key, "") for key in ("author", "user", "scope")}
    dated = ISO_DATE.match(header.get("date", "")) or ISO_DATE.match(source.name)
    time = read_stamps([dated[0]], [str(path)])[0] if dated else None
    wing = "" if source.parent == PurePosixPath() else str(source.parent)

    notes = []
    repeats: Counter[str] = Counter()
    for headings, paragraph in _sections(text[front.end :]):
        *above, heading = headings or [""]
        title = TITLE_SEPARATOR.join(dict.fromkeys(filter(None, [header.get("title"), *above])))
        for piece in _pieces(paragraph):
            stem = f"{source}#{digest(heading, *piece.split(), size=4)}"
            repeats[stem] += 1
            name = stem if repeats[stem] == 1 else f"{stem}-{repeats[stem]}"
            place = {"wing": wing, "room": source.stem, "closet": heading, "source": str(source)}
            notes.append(Note(piece, name, time=time, title=title, **place, **details))
    return notes, front.notices


def _sections(text: str) -> Iterator[tuple[list[str], str]]:
    """Each paragraph with the headings above it. A heading with nothing under it is a paragraph itself."""
    headings: dict[int, str] = {}  # by level
    for (level, block), (next_level, _) in pairwise([*_blocks(text), (1, "")]):
        if level:
            headings = {outer: heading for outer, heading in headings.items() if outer < level}
        if not level or 0 < next_level <= level:
            yield list(headings.values()), block
        else:
            headings[level] = block


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Headings with their level, and paragraphs with 0. A fenced block of code stays whole."""
    fence = ""
    lines: list[str] = []
    for line in map(str.rstrip, text.split("\n")):
        if fence:
            lines.append(line)
            fence = "" if line.strip().startswith(fence) else fence
            continue
        if opening := _FENCE.match(line):
            fence = opening[1]
        titled = _HEADING.match(line)
        ruled = _RULE.fullmatch(line)
        if ruled and len(lines) == 1 and ruled[1][0] in "=-":
            yield 1 if ruled[1][0] == "=" else 2, lines.pop().strip()
        elif titled or ruled or not line:
            if lines:
                yield 0, "\n".join(lines).strip()
            if titled:
                yield len(titled[1]), titled[2].strip().removesuffix(" #").strip()
            lines = []
        else:
            lines.append(line)
    if lines:
        yield 0, "\n".join(lines).strip()


def _pieces(paragraph: str) -> Iterator[str]:
    start = 0
    while start < len(paragraph):
        end = start + _LONGEST_DRAWER
        if end < len(paragraph):
            earliest = start + _LONGEST_DRAWER // 3
            cuts = (paragraph.rfind(mark, earliest, end) for mark in ("\n", ". ", "。", " "))
            end = next((cut + 1 for cut in cuts if cut >= 0), end)
        if piece := paragraph[start:end].strip():
            yield piece
        start = end
