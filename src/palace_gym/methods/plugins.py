"""Methods from a user's own Python file."""

import sys
import traceback
import zlib
from contextlib import redirect_stdout
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from palace_gym.errors import InputError
from palace_gym.methods.registry import Registration, registrations


def load_plugin(path: Path) -> None:
    """Run a file that calls `register_method`, once in a process. It may import the files beside it."""
    file = Path(path).resolve()
    if any(entry.plugin == file for entry in registrations.values()):
        return
    if not file.is_file() or file.suffix != ".py":
        problem = "this is no Python file" if file.exists() else "there is no such file"
        raise InputError(f"--plugin {path}: {problem}. Give a .py file that calls register_method.")
    before = dict(registrations)
    try:
        _execute(path, file)
        _adopt(path, file, before)
    except BaseException:
        registrations.clear()
        registrations.update(before)
        raise


def _execute(path: Path, file: Path) -> None:
    # The name is the same in every process, so that pickles travel, and it shadows no other module.
    name = f"palace_plugin_{zlib.crc32(bytes(file)):08x}"
    spec = spec_from_file_location(name, file)
    assert spec is not None and spec.loader is not None
    sys.modules[name] = module = module_from_spec(spec)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    try:
        with redirect_stdout(sys.stderr):
            spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
        ]
        if isinstance(error, SyntaxError) and not lines:
            lines, cause = [error.lineno], f"SyntaxError: {error.msg}"
        else:
            cause = f"{type(error).__name__}: {error}"
        problem = str(error) if isinstance(error, InputError) else f"{cause}. Mend the plug-in."
        raise InputError(f"{path}{f', line {lines[-1]}' if lines else ''}: {problem}") from error


def _adopt(path: Path, file: Path, before: dict[str, Registration]) -> None:
    added = [id for id, entry in registrations.items() if entry is not before.get(id)]
    if not added:
        raise InputError(
            f'--plugin {path}: it registers no method. Call palace_gym.register_method("ID", YourMethod) '
            "outside any `if __name__` block."
        )
    for id in added:
        if id in before and before[id].plugin:
            raise InputError(
                f"--plugin {path}: {before[id].plugin} has already registered '{id}'. Rename one."
            )
        registrations[id].plugin = file
