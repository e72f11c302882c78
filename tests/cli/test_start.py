import os
import subprocess
import sys

# Not pydantic: Typer imports that itself.
HEAVY = {
    "numpy",
    "numba",
    "scipy",
    "networkx",
    "matplotlib",
    "pettingzoo",
    "openai",
    "distributed",
}

EVERY_HELP = """
import sys
from typer.main import get_command
from palace_gym.cli.main import app

def ask(command, words):
    app([*words, "--help"], standalone_mode=False)
    for name, below in getattr(command, "commands", {}).items():
        ask(below, [*words, name])

ask(get_command(app), [])
print(*sys.modules, file=sys.stderr)
"""
ONE_KERNEL = "import palace_gym; print(palace_gym.link_graph(2, [0], [1], [0]).node_count)"


def python(code, **variables):
    command, environment = [sys.executable, "-c", code], os.environ | variables
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


def test_help_imports_no_heavy_library():
    child = python(EVERY_HELP)
    assert "memory recall" in child.stdout
    assert not HEAVY & set(child.stderr.split())


def test_only_the_first_use_says_that_it_is_compiling(tmp_path):
    first, second = (python(ONE_KERNEL, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert first.stderr.count("compiling") == 1 and second.stderr == ""
    assert len(list(tmp_path.rglob("*.kernel"))) == 1


def test_it_works_with_nowhere_to_keep_kernels(tmp_path):
    (tmp_path / "file").touch()
    nowhere = {
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    child = python(ONE_KERNEL, **nowhere)
    assert child.stdout == "2\n" and child.stderr.count("Set NUMBA_CACHE_DIR") == 1
