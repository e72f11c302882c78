"""Each peer lives in a virtual environment of its own, since their requirements conflict."""

import subprocess
import sys
import venv
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[1] / ".venv-peers"


def peer_python(name: str, requirements: list[str]) -> Path:
    """The interpreter of a peer's environment, which is made on first use."""
    folder = _ROOT / name
    python, stamp, wanted = folder / "bin" / "python", folder / "installed.txt", "\n".join(requirements)
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"installing {name} into {folder}", file=sys.stderr)
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *requirements], check=True)
        stamp.write_text(wanted)
    return python
