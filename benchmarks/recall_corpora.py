"""The corpora that recall is measured on. Each is a list of (name, notes, questions)."""

import ast
import random
import sysconfig
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from palace_gym.memory import Note, Question, read_notes, read_questions

MODULES = """argparse ast calendar codecs configparser datetime difflib doctest ftplib imaplib inspect
ipaddress mailbox nntplib optparse os pathlib pdb pickle platform pydoc random shutil smtplib socket ssl
statistics subprocess tarfile tempfile threading traceback turtle typing zipfile"""


def labelled(folder):
    """Each NAME.memories.jsonl, with the questions and evidence in NAME.questions.jsonl."""
    return [
        (
            path.name.split(".")[0],
            read_notes(path),
            read_questions(path.with_name(path.name.replace("memories", "questions")), lambda notice: None),
        )
        for path in sorted(Path(folder).glob("*.memories.jsonl"))
    ]


def loose_lines(folder):
    """Conversations as unrelated notes: shuffled, with no room, author or time."""
    corpora = []
    for name, notes, questions in labelled(folder):
        bare = [replace(note, author="", time=None, wing="", room="") for note in notes]
        random.Random(0).shuffle(bare)
        corpora.append((name, bare, questions))
    return corpora


def docstrings():
    """Reference prose from Python's own library: a docstring's first line asks for its next paragraph."""
    notes, questions = [], []
    for module in MODULES.split():
        path = Path(sysconfig.get_path("stdlib"), f"{module}.py")
        if not path.exists():
            continue
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                summary, *body = (ast.get_docstring(node) or "").split("\n\n")
                if body and len(summary.split()) >= 5 and len(body[0].split()) >= 12:
                    name = f"{module}:{node.lineno}"
                    notes.append(Note(body[0], id=name, room=module))
                    questions.append(Question(name, summary, (name,)))
    return [("library", notes, questions)]


def two_hops():
    """Generated: each question needs two sentences, and only a name joins the second to it."""
    rng = random.Random(0)
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    names = iter(dict.fromkeys("".join(rng.choices(syllables, k=4)).title() for _ in range(2000)))
    notes, questions = [], []
    for number in range(150):
        sample, freezer, keeper = next(names), next(names), next(names)
        pair = (f"stored{number}", f"kept{number}")
        notes.append(Note(f"The sample {sample} is stored in freezer {freezer}.", id=pair[0]))
        notes.append(Note(f"The key to {freezer} is kept by {keeper}.", id=pair[1]))
        questions.append(Question(f"q{number}", f"Who keeps the key to where {sample} is stored?", pair))
    rng.shuffle(notes)
    return [("generated", notes, questions)]


def states():
    """Generated: where a cart stands now, of three dated notes; or a door's state, by three agents to one."""
    rng = random.Random(0)
    places = ["yard", "shed", "lane", "cellar", "north hall", "loading bay"]
    notes, questions = [], []
    for number in range(100, 175):
        days = sorted(rng.sample(range(700), 3))
        for day, place in zip(days, rng.sample(places, 3), strict=True):
            time = datetime(2023, 1, 1) + timedelta(day)
            notes.append(Note(f"Cart {number} stands in the {place}.", f"cart{number}-{day}", time=time))
        questions.append(Question(f"c{number}", f"Where does cart {number} stand?", (notes[-1].id,)))
        true, false = rng.sample(["open", "closed", "jammed"], 2)
        for agent, value in enumerate([false, true, true, true]):
            notes.append(
                Note.fact(
                    f"door {number}", "state", value, agent=f"agent_{agent}", id=f"door{number}-{agent}"
                )
            )
        questions.append(Question(f"d{number}", f"What is the state of door {number}?", (notes[-1].text,)))
    rng.shuffle(notes)
    return [("generated", notes, questions)]
