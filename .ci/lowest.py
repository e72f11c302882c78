"""Prints each dependency, those of users' extras too, at the lowest version that pyproject.toml declares."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = [lines for name, lines in project["optional-dependencies"].items() if name not in ("all", "dev")]
for requirement in sum(extras, project["dependencies"]):
    if ">=" not in requirement:
        sys.exit(f"pyproject.toml: give '{requirement}' a lower bound.")
    print(requirement.replace(">=", "==", 1))
