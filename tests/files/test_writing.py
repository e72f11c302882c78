import pytest

from palace_gym.errors import InputError
from palace_gym.files.writing import write_output, write_whole


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_file_keeps_its_mode(tmp_path, mode):
    path = tmp_path / "notes"
    path.write_text("old")
    path.chmod(mode)
    write_whole(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


def test_a_link_is_written_through(tmp_path):
    link = tmp_path / "latest"
    link.symlink_to("runs/jobs.csv")
    write_output(link, "first")
    write_output(link, "second")
    assert link.is_symlink()
    assert (tmp_path / "runs/jobs.csv").read_text() == "second"


def test_an_output_is_replaced_until_it_is_edited_even_after_its_folder_moves(tmp_path):
    write_output(tmp_path / "a/jobs.csv", "first")
    path = (tmp_path / "a").rename(tmp_path / "b") / "jobs.csv"
    write_output(path, iter(["sec", "ond"]))
    assert path.read_text() == "second"
    path.write_text("edited")
    with pytest.raises(InputError, match="--force"):
        write_output(path, "third")
    assert path.read_text() == "edited"
    write_output(path, "third", force=True)
    write_output(path, "fourth")
    assert path.read_text() == "fourth"


def test_the_users_own_copy_is_kept_and_an_empty_file_is_filled(tmp_path):
    write_output(tmp_path / "jobs.csv", "first")
    (tmp_path / "copy.csv").write_text("first")
    with pytest.raises(InputError, match="did not write"):
        write_output(tmp_path / "copy.csv", "second")
    (tmp_path / "empty").touch()
    write_output(tmp_path / "empty", "second")
    assert (tmp_path / "empty").read_text() == "second"
