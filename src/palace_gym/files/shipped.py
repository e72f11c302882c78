"""The scenarios and policies that come with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped(folder: str) -> dict[str, Path]:
    """The YAML files of `scenarios` or `policies/...`, by name. A checkout keeps them at its top."""
    root = _PACKAGE if (_PACKAGE / "scenarios").is_dir() else _PACKAGE.parents[1]
    return {path.stem: path for path in sorted((root / folder).glob("*.yaml"))}
