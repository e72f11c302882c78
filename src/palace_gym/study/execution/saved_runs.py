"""A study's folder. Each run is saved as it ends, under a hash of all that decides its result."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from palace_gym.errors import InputError
from palace_gym.files.writing import write_whole
from palace_gym.record.writer import MANIFEST
from palace_gym.report.replay.replay_page import REPLAY
from palace_gym.study.execution.trial import OK, Trial, TrialResult

FORMAT = 1
MARKER, RUNS, RECORDS, FIGURES, EARLIER = "study.json", "runs", "records", "figures", "earlier"
TABLES = ("results.csv", "summary.csv", "summary.md", "fleets.csv", "report.html")
RESULTS, SUMMARY, MARKDOWN, FLEETS, REPORT = TABLES


class SavedRuns:
    def __init__(self, folder: Path, force: bool = False) -> None:
        self.folder = folder
        self._marker: dict[str, Any] = {"format": FORMAT, "kind": "study"}
        if folder.exists() and not folder.is_dir():
            raise InputError(f"--out {folder}: this is a file. Name a folder.")
        if self._read_marker():
            return
        for name in () if force else (MARKER, MANIFEST, RUNS, RECORDS, FIGURES, *TABLES):
            if (folder / name).exists():
                raise InputError(
                    f"--out {folder}: it holds {name}, which no study wrote or which is damaged. "
                    "Name a new folder, or write there all the same with --force."
                )
        self._write_marker()

    def is_continued_by(self, question: str, runs: Collection[str]) -> bool:
        """Whether tables of these runs would hold all that the folder's tables do."""
        published = self._marker.get("tables")
        return isinstance(published, list) and set(map(str, published)) <= {question, *runs}

    def note_tables(self, question: str, runs: Collection[str]) -> None:
        self._marker["tables"] = [question, *sorted(runs)]
        self._write_marker()

    def keys(self) -> set[str]:
        return {path.stem for path in (self.folder / RUNS).glob("*.json")}

    def finished(self, trial: Trial) -> TrialResult | None:
        """What is saved, unless it is unsound or damaged, or lacks the record that is now asked for."""
        try:
            saved = json.loads(self._path(trial).read_bytes())
            is_whole = (saved["format"], saved["key"], saved["status"]) == (FORMAT, trial.key, OK)
            said: dict[str, Any] = {key: tuple(saved.get(key, ())) for key in ("warnings", "not_ranked")}
            outcome = TrialResult(OK, dict(saved["metrics"]), inputs=dict(saved.get("inputs", {})), **said)
        except (OSError, ValueError, KeyError, TypeError):
            return None
        has_record = not trial.record or self.replay_of(trial)
        return outcome if is_whole and outcome.is_sound and has_record else None

    def save(self, trial: Trial, outcome: TrialResult) -> None:
        """The replay is the record's last file, so that it vouches for the others."""
        for name in sorted(outcome.files, key=lambda name: name == REPLAY):
            write_whole(self.folder / RECORDS / trial.key / name, outcome.files[name])
        entry: dict[str, Any] = {
            "format": FORMAT,
            "key": trial.key,
            "status": outcome.status,
            "error": outcome.error,
        }
        entry |= {"warnings": outcome.warnings, "not_ranked": outcome.not_ranked, "inputs": outcome.inputs}
        write_whole(self._path(trial), json.dumps(entry | {"metrics": outcome.metrics}) + "\n")

    def replay_of(self, trial: Trial) -> str | None:
        """Its path within the folder."""
        name = f"{RECORDS}/{trial.key}/{REPLAY}"
        return name if (self.folder / name).is_file() else None

    def _path(self, trial: Trial) -> Path:
        return self.folder / RUNS / f"{trial.key}.json"

    def _read_marker(self) -> bool:
        """Whether the folder is a study's."""
        path = self.folder / MARKER
        try:
            marker = json.loads(path.read_bytes())
            is_ours, is_readable = marker["kind"] == "study", marker["format"] <= FORMAT
        except (OSError, ValueError, KeyError, TypeError):
            return False
        if not is_ours:
            return False
        if not is_readable:
            raise InputError(f"{path}: a later release wrote it. Upgrade palace-gym, or name a new folder.")
        self._marker = marker
        return True

    def _write_marker(self) -> None:
        write_whole(self.folder / MARKER, json.dumps(self._marker) + "\n")
