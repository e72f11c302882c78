"""Notes and questions are read as written, and what is passed over is named."""

import pytest

from palace_gym import InputError, Memory
from palace_gym.memory import read_notes, read_questions


def test_a_column_that_is_not_read_is_named(tmp_path):
    (tmp_path / "a.csv").write_text("Text,Date\nThe lift is slow.,2026-03-02\n")
    notices = []
    Memory.build(tmp_path / "a.csv", embedder="lexical", notice=notices.append)
    assert notices == [f"{tmp_path / 'a.csv'}: these fields are not read: 'date' (did you mean 'time'?)."]


def test_a_question_of_null_is_refused(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": null}')
    with pytest.raises(InputError, match="line 1: the question has no 'text'"):
        read_questions(tmp_path / "a.jsonl")


def test_spaces_at_the_ends_of_lines_make_no_difference(tmp_path):
    (tmp_path / "a.md").write_text("```sh \nls \n \n  pwd \n``` \n")
    assert [note.text for note in read_notes(tmp_path / "a.md")] == ["```sh\nls\n\n  pwd\n```"]
