"""The manual's examples run, and its links lead somewhere. docs/README.md states the rules for a block."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest
import typer

from palace_gym.cli.main import app
from palace_gym.methods.plugins import registrations

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
PALACE = typer.main.get_command(app)
LACKED = (
    "public data",
    "a model server",
    "PyTorch",
    "minutes of CPU",
    "a cluster",
    "a new Python environment",
    "a paper of your own",
)
_ONE_LACK = f"(?:{'|'.join(LACKED)})"


class Block(NamedTuple):
    language: str
    text: str
    lead: str  # the paragraph before it

    @property
    def is_marked(self):
        return bool(re.match(rf"[#%] Needs {_ONE_LACK}(?:(?:,| and) {_ONE_LACK})*\.\n", self.text))

    @property
    def is_output(self):
        return self.language in ("text", "json") and bool(
            re.search(r"\b(prints|output|diagram)\b", self.lead)
        )

    @property
    def file(self):
        named = re.search(r"Save this\s+as\s+`(.*?)`", self.lead)
        return named and Path(named[1])

    @property
    def commands(self):
        lines = self.text.replace("\\\n", "").splitlines() if self.language == "sh" else []
        return [words for line in lines if (words := shlex.split(line, comments=True))]


def blocks_of(markdown):
    parts = re.split(r"^ *```(.*)\n?", markdown, flags=re.MULTILINE)  # prose, language, text, "", prose...
    assert len(parts) % 4 == 1, "a block is not closed"
    leads = [prose.strip().split("\n\n")[-1] for prose in parts[::4]]
    return list(map(Block, parts[1::4], parts[2::4], leads))


def follow(markdown, palace):
    """Does what a reader would, in the working folder."""
    names = {"__name__": "__main__"}
    for block in blocks_of(markdown):
        if block.is_marked or block.is_output:
            continue
        if block.file:
            block.file.parent.mkdir(exist_ok=True)
            block.file.write_text(block.text)
            assert markdown.count(block.file.parts[0].removesuffix(".py")) > 1, f"nothing uses {block.file}"
        elif block.language == "yaml":
            Path("example.yaml").write_text(block.text)
            run_command(["palace", "check", "example.yaml"], palace)
        elif block.language == "python":
            exec(block.text, names)
        else:
            assert block.language == "sh", f"this block neither runs nor is marked:\n{block.text}"
            for words in block.commands:
                run_command(words, palace)


def run_command(words, palace):
    program, *arguments = words
    if program == "palace":
        printed = palace(*arguments)
        assert printed.code == 0, f"{shlex.join(words)}\n{printed.out}{printed.err}"
    elif program == "python":
        with patch.object(sys, "argv", arguments):
            runpy.run_path(arguments[0], run_name="__main__")
    elif program == "pytest":
        subprocess.run([sys.executable, "-m", *words], check=True)
    else:
        assert program == "make", f"{program} is not run here, so mark its block"
        for step in recipe(*arguments):
            run_command(step, palace)


def recipe(target):
    """The commands of a target of make, unless CI makes that itself."""
    if f"\nmake {target}\n" in (ROOT / ".ci/run").read_text():
        return []
    lines = re.search(rf"^{target}:.*\n((?:\t.*\n)+)", (ROOT / "Makefile").read_text(), re.MULTILINE)[1]
    return [shlex.split(line.replace("$(BIN)/", "")) for line in lines.splitlines()]


def unknown_words(words):
    """Those of a command that name no flag, benchmark or target of make."""
    match words:
        case ["palace", *arguments]:
            command = PALACE
            while arguments and hasattr(command, "commands") and not arguments[0].startswith("-"):
                if arguments[0] not in command.commands:
                    return arguments[:1]
                command = command.commands[arguments.pop(0)]
            flags = {"--help", *(flag for each in command.params for flag in each.opts + each.secondary_opts)}
            return [word for word in arguments if word.startswith("--") and word not in flags]
        case ["python", "-m", module, *_] if module.startswith(("benchmarks.", "conformance.")):
            path = ROOT / module.replace(".", "/")
            return [] if path.with_suffix(".py").exists() or (path / "__main__.py").exists() else [module]
        case ["python", script, *_] if script.startswith(("benchmarks/", "examples/", "tests/")):
            return [] if (ROOT / script).exists() else [script]
        case ["make", target, *_]:
            return [] if f"\n{target}:" in (ROOT / "Makefile").read_text() else [target]
    return []


@pytest.fixture
def reader(palace, tmp_path, monkeypatch):
    """Follows a page in a folder that holds only the examples."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0}, raising=False)  # one worker for a study
    with patch.dict(registrations):
        yield lambda markdown: follow(markdown, palace)


each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@each_page
def test_each_example_runs_or_is_marked(page, reader):
    reader(page.read_text())


@pytest.mark.parametrize(
    "markdown",
    [
        "```\npalace list faults\n```",
        "Try this:\n\n```text\npalace list faults\n```",
        "```sh\n# Needs luck.\ndask scheduler\n```",
        "```sh\npalace run nowhere\n```",
        "```yaml\nstepz: 3\n```",
        "```python\nassert False\n```",
        "Save this as `unused.py`:\n\n```python\npass\n```",
    ],
)
def test_a_block_that_is_unmarked_or_broken_fails(markdown, reader):
    with pytest.raises(AssertionError):
        reader(markdown)


@each_page
def test_commands_that_are_not_run_exist(page):
    markdown = page.read_text()
    commands = [words for block in blocks_of(markdown) for words in block.commands]
    commands += [span.split() for span in re.findall(r"`((?:palace|python|make) [^`]+)`", markdown)]
    assert [(words, unknown) for words in commands if (unknown := unknown_words(words))] == []


@pytest.mark.parametrize(
    "command", ["palace fly", "palace run --fly", "python -m benchmarks.fly", "make fly"]
)
def test_a_command_that_does_not_exist_is_noticed(command):
    assert unknown_words(command.split())


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            prose = re.sub(r"```.*?```", "", file.read_text(), flags=re.DOTALL)
            headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
            assert anchor in anchors, f"{target}#{anchor}"


def test_the_index_lists_every_page():
    listed = set(re.findall(r"\]\(([\w-]+\.md)", (ROOT / "docs/README.md").read_text()))
    assert {page.name for page in (ROOT / "docs").glob("*.md")} - listed == {"README.md"}
