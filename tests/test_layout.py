"""A folder of source shows its parts at a glance. `lint-imports` holds the order of the imports."""

from collections import Counter
from pathlib import Path

import palace_gym

SOURCE = Path(palace_gym.__file__).parent
MOST_FILES = 16


def test_no_folder_has_too_many_files():
    files = [path for path in SOURCE.rglob("[!.]*") if path.is_file() and "__pycache__" not in path.parts]
    counts = Counter(path.parent.relative_to(SOURCE).as_posix() for path in files)
    assert {folder: count for folder, count in counts.items() if count > MOST_FILES} == {}


def test_every_folder_of_modules_is_a_package():
    """Import-linter sees only packages."""
    folders = {path.parent for path in SOURCE.rglob("*.py")}
    assert [folder for folder in folders if not (folder / "__init__.py").is_file()] == []
