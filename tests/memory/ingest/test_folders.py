import shutil
import subprocess

import pytest

from palace_gym.memory import Memory, read_notes

NOTES = """a.md draft.tmp.md keep.tmp.md node_modules/p/README.md build/b.md docs/build/b.md docs/secret.md
    docs/x.tmp.md docs/deep/secret.md local.md private/p.md private/q.tmp.md"""
RULES = {
    ".gitignore": "# a comment\r\nnode_modules\r\n/build/\r\n"
    "*.tmp.md\r\n!keep.tmp.md\r\n!build/b.md\r\nprivate/\r\n",
    "docs/.gitignore": "/secret.md\n!x.tmp.md\n",
    ".git/info/exclude": "local.md\n",
}


@pytest.fixture
def repository(tmp_path):
    for name, text in ({name: name for name in NOTES.split()} | RULES).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    return tmp_path


@pytest.mark.skipif(not shutil.which("git"), reason="git is the judge")
@pytest.mark.parametrize("folder", [".", "docs"])
def test_just_what_git_ignores_is_left_out(repository, folder):
    subprocess.run(["git", "init", "-q"], cwd=repository, check=True)
    listing = ["git", "ls-files", "--others", "--exclude-standard", f"{folder}/*.md"]
    seen = subprocess.run(listing, cwd=repository, check=True, capture_output=True, text=True).stdout
    assert sorted(note.text for note in read_notes(repository / folder)) == sorted(seen.split())


def test_the_build_says_what_it_left_out(repository):
    notices = []
    Memory.build(repository, embedder="lexical", notice=notices.append)
    assert "git ignores" in notices[0]
    assert "draft.tmp.md" in notices[0]


def test_what_is_named_is_read(repository):
    assert len(read_notes(repository / "private")) == 2
    assert len(read_notes(repository / "local.md")) == 1
