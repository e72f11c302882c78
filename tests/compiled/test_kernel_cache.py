import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import palace_gym

KERNEL = """
from palace_gym import helper
from palace_gym.compiled import tight_kernel
from palace_gym.helper import Pair, scaled

@tight_kernel
def answer(pair):
    return scaled(pair.first) + helper.OFFSET
"""
HELPER = """
from typing import NamedTuple
from palace_gym.compiled import inner

FACTOR = 2
OFFSET = 100

class Pair(NamedTuple):
    first: int
    second: int

@inner
def scaled(number):
    return number * FACTOR
"""
ASK = "from palace_gym.kernel import *; print(answer(Pair(first=3, second=5)))"
INTERRUPTED = """
import signal
from llvmlite.binding import ExecutionEngine
from palace_gym.kernel import *

signal.signal(signal.SIGINT, signal.default_int_handler)
find = ExecutionEngine._find_module_ptr

def interrupt_once(*arguments):
    ExecutionEngine._find_module_ptr = find
    signal.raise_signal(signal.SIGINT)
    return find(*arguments)

ExecutionEngine._find_module_ptr = interrupt_once
try:
    answer(Pair(3, 5))
except KeyboardInterrupt:
    print("stopped", signal.getsignal(signal.SIGINT) is signal.default_int_handler)
"""


@pytest.fixture
def package(tmp_path):
    """A copy of the decorators, with a kernel that draws on another file."""
    folder = tmp_path / "palace_gym"
    source = Path(palace_gym.__file__).parent / "compiled"
    shutil.copytree(source, folder / "compiled", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "__init__.py").touch()
    (folder / "kernel.py").write_text(KERNEL)
    (folder / "helper.py").write_text(HELPER)
    return folder


def python(package, code):
    variables = {"PYTHONPATH": str(package.parent), "NUMBA_CACHE_DIR": str(package.parent / "cache")}
    command = [sys.executable, "-B", "-c", code]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=True)


def test_a_kernel_follows_every_edit_to_another_file_and_compiles_only_then(package):
    assert python(package, ASK).stdout == "106\n"
    text = HELPER
    for old, new, expected, compiles in [
        ("FACTOR = 2", "# A remark.\nFACTOR = 2", 106, False),
        ("FACTOR = 2", "FACTOR = 4", 112, True),
        ("number * FACTOR", "number + FACTOR", 107, True),
        ("OFFSET = 100", "OFFSET = 200", 207, True),
        ("first: int\n    second: int", "second: int\n    first: int", 207, True),
    ]:
        text = text.replace(old, new)
        (package / "helper.py").write_text(text)
        child = python(package, ASK)
        assert (int(child.stdout), "compiling" in child.stderr) == (expected, compiles), new


def test_ctrl_c_inside_llvm_is_not_lost(package):
    child = python(package, INTERRUPTED)
    assert child.stdout == "stopped True\n" and "Traceback" not in child.stderr
