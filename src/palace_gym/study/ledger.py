"""A study's folder. Each run is saved as it ends, under a hash of all that decides its result."""

import json
from pathlib import Path

from palace_gym.errors import InputError
from palace_gym.files.writing import write_whole
from palace_gym.record.writer import MANIFEST
from palace_gym.report.replay_page import REPLAY
from palace_gym.study.trial import OK, Outcome, Trial

FORMAT = 1
MARKER, RUNS, RECORDS, FIGURES = "study.json", "runs", "records", "figures"
RESULTS, SUMMARY, MARKDOWN, FLEETS, REPORT = (
    "results.csv",
    "summary.csv",
    "summary.md",
    "fleets.csv",
    "report.html",
)


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if folder.exists() and not folder.is_dir():
            raise InputError(f"--out {folder}: this is a file. Name a folder.")
        if (folder / MARKER).exists():
            self._check_marker()
            return
        for name in (MANIFEST, RUNS, RECORDS, FIGURES, RESULTS, SUMMARY, MARKDOWN, FLEETS, REPORT):
            if (folder / name).exists():
                raise InputError(f"--out {folder}: it holds {name}, which no study wrote. Name a new folder.")
        write_whole(folder / MARKER, json.dumps({"format": FORMAT, "kind": "study"}) + "\n")

    def keys(self) -> set[str]:
        return {path.stem for path in (self.folder / RUNS).glob("*.json")}

    def finished(self, trial: Trial) -> Outcome | None:
        """What is saved, unless it failed, is damaged, or lacks the record that is now asked for."""
        try:
            saved = json.loads(self._path(trial).read_bytes())
            is_whole = (saved["format"], saved["key"], saved["status"]) == (FORMAT, trial.key, OK)
            outcome = Outcome(OK, dict(saved["metrics"]))
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return outcome if is_whole and (not trial.record or self.replay_of(trial)) else None

    def save(self, trial: Trial, outcome: Outcome) -> None:
        """The replay is the record's last file, so that it vouches for the others."""
        for name in sorted(outcome.files, key=lambda name: name == REPLAY):
            write_whole(self.folder / RECORDS / trial.key / name, outcome.files[name])
        entry = {"format": FORMAT, "key": trial.key, "status": outcome.status, "error": outcome.error}
        write_whole(self._path(trial), json.dumps(entry | {"metrics": outcome.metrics}) + "\n")

    def replay_of(self, trial: Trial) -> str | None:
        """Its path within the folder."""
        name = f"{RECORDS}/{trial.key}/{REPLAY}"
        return name if (self.folder / name).is_file() else None

    def _path(self, trial: Trial) -> Path:
        return self.folder / RUNS / f"{trial.key}.json"

    def _check_marker(self) -> None:
        path = self.folder / MARKER
        try:
            marker = json.loads(path.read_bytes())
            is_ours, is_readable = marker["kind"] == "study", marker["format"] <= FORMAT
        except (OSError, ValueError, KeyError, TypeError):
            is_ours = False
        if not is_ours:
            raise InputError(f"{path}: no study wrote this, or it is damaged. Name a new folder with --out.")
        if not is_readable:
            raise InputError(f"{path}: a later release wrote it. Upgrade palace-gym, or name a new folder.")
