import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from palace_gym.cli.memory import app
from palace_gym.errors import InputError


def palace(*arguments, exit_code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.stdout


def as_json(*arguments, **options):
    return json.loads(palace(*arguments, "--json", **options))


def test_build_recall_and_eval(tmp_path):
    notes, questions, store = (tmp_path / name for name in ("notes.csv", "questions.jsonl", "s.db"))
    notes.write_text("id,text\na,Oil the gate\nb,Feed the hens\n")
    questions.write_text(
        '{"id": "q1", "text": "hens", "evidence": ["b"]}\n{"id": "q2", "text": "", "evidence": "a"}'
    )
    assert "drawers 2" in palace("build", notes, "--out", store, "--embedder", "lexical")
    first, second = map(
        json.loads, palace("recall", store, "--questions", questions, "-k", 1, "--json").splitlines()
    )
    assert (first["id"], second) == ("q1", {"id": "q2", "hits": []})
    expected = {"id": "b", "text": "Feed the hens", "source": "notes.csv", "verdict": "confident_reuse"}
    assert expected.items() <= first["hits"][0].items()
    assert "Oil the gate" in palace("recall", store, "gates")
    result = as_json("eval", store, "--questions", questions)
    assert (result["recall"], result["bm25_recall"]) == (0.5, 0.5)
    assert "50.0%" in palace("eval", store, questions)


def test_facts_are_added_flagged_resolved_and_exported(store, tmp_path):
    loser, winner = (
        palace("add", store, "--fact", "server", "is in", city).strip() for city in ("Oslo", "Quito")
    )
    assert as_json("stats", store)["contradictions"] == [[loser, winner]]
    assert f"conflicts with {loser}" in palace("recall", store, "server")
    palace("resolve", store, winner)
    assert loser not in palace("recall", store, "server Oslo")
    palace("export", store, "--out", tmp_path / "out.jsonl")
    assert loser in palace("export", store)
    palace("build", tmp_path / "out.jsonl", "--out", tmp_path / "again.db", "--embedder", "lexical")
    assert palace("export", tmp_path / "again.db") == palace("export", store)


def test_rating_teaches_and_removing_hides(store):
    assert as_json("rate", store, "f0", "confirm", "--question", "furnace service")["truth"] == 1
    assert as_json("recall", store, "furnace")["hits"][0]["id"] == "f0"
    assert 0 < as_json("stats", store)["focus"] <= 1
    palace("remove", store, "f0")
    assert as_json("recall", store, "furnace")["hits"] == []
    assert as_json("stats", store)["learned_links"] == as_json("consolidate", store)["links_pruned"] == 0
    assert "contradictions" in palace("stats", store)


def test_an_export_replaces_only_an_unedited_export(store, tmp_path):
    out, other = tmp_path / "out.jsonl", tmp_path / "other.db"
    other.write_bytes(store.read_bytes())
    palace("export", store, "--out", out)
    palace("export", store, "--out", out)
    out.write_text(out.read_text() + "\n")
    for path in (out, other):
        with pytest.raises(InputError, match="--force"):
            palace("export", store, "--out", path)
    assert other.read_bytes() == store.read_bytes()
    palace("export", store, "--out", out, "--force")
    assert out.read_text() == palace("export", store)


@pytest.mark.parametrize("option", ["--user", "--scope"])
def test_no_command_shows_or_changes_what_is_anothers(store, option, tmp_path):
    palace("add", store, "--fact", "Rover", "parked_at", "Pebblewharf", "--id", "theirs", option, "b")
    palace("add", store, "--fact", "Rover", "parked_at", "Dock", "--id", "mine", option, "a")
    (tmp_path / "q.jsonl").write_text('{"text": "Rover", "evidence": "theirs"}')
    before = store.read_bytes()
    for command in (["recall", "Rover", "--depth", 3], ["stats"], ["export"]):
        assert "theirs" not in palace(command[0], store, *command[1:], option, "a")
    assert (as_json("stats", store, option, "a")["drawers"], as_json("stats", store)["drawers"]) == (7, 8)
    for command in (
        ["remove", "theirs"],
        ["remove", "theirs", "--quarantine"],
        ["release", "theirs"],
        ["rate", "theirs", "confirm", "--question", "Rover"],
        ["resolve", "mine", "theirs"],
        ["resolve", "theirs"],
        ["path", "mine", "Pebblewharf"],
        ["add", "Something else", "--id", "theirs"],
        ["eval", tmp_path / "q.jsonl"],
        ["remove", "f0"],
    ):
        with pytest.raises(InputError, match=r"unknown drawer|is taken|matches no memory|is shared"):
            palace(command[0], store, *command[1:], option, "a")
    with pytest.raises(InputError) as refusal:
        palace("remove", store, "their", option, "a")
    assert "theirs" not in str(refusal.value)
    assert store.read_bytes() == before


def test_a_path_is_explained_and_giving_up_fails(store):
    result = as_json("path", store, "f0", "f1")
    assert (result["path"][0], result["path"][-1], len(result["steps"])) == ("f0", "f1", 6)
    assert sum(step["cost"] for step in result["steps"]) == pytest.approx(result["cost"])
    assert "by HAS_DRAWER to f1" in palace("path", store, "f0", "f1")
    assert as_json("path", store, "f0", "f1", "--max-iterations", 1, exit_code=1)["status"] == "gave_up"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["recall"], "either a question"),
        (["recall", "x", "--now", "01/02/2024"], "--now.*ambiguous"),
        (["recall", "x", "--set", "room=-1"], "room=-1"),
        (["rate", "f0", "confrim"], "Did you mean 'confirm'"),
        (["remove", "f0", "f9"], "unknown drawer 'f9'"),
        (["add", " "], "no text"),
        (["path", "f0", "f1", "--context", "x"], "unknown context"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(store, arguments, message):
    before = store.read_bytes()
    with pytest.raises(InputError, match=message):
        palace(arguments[0], store, *arguments[1:])
    assert store.read_bytes() == before


def test_the_commands_import_no_heavy_library_until_they_run():
    script = (
        "import sys, palace_gym.cli.memory; print([n for n in ('numpy', 'pydantic') if n in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
