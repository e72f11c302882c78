"""The corpora that recall is measured on. Each is a list of (name, notes, questions)."""

import ast
import random
import sysconfig
from dataclasses import replace
from pathlib import Path

from palace_gym.memory import Note, Question, read_notes, read_questions

MODULES = """argparse ast calendar codecs configparser datetime difflib doctest ftplib imaplib inspect
ipaddress mailbox nntplib optparse os pathlib pdb pickle platform pydoc random shutil smtplib socket ssl
statistics subprocess tarfile tempfile threading traceback turtle typing zipfile"""


def conversations(folder):
    """LoCoMo, with its authors' evidence labels."""
    return [
        (
            path.name.split(".")[0],
            read_notes(path),
            read_questions(path.with_name(path.name.replace("memories", "questions"))),
        )
        for path in sorted(Path(folder).glob("*.memories.jsonl"))
    ]


def loose_lines(folder):
    """The same conversations as unrelated notes: shuffled, with no room, author or time."""
    corpora = []
    for name, notes, questions in conversations(folder):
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
