"""A study's folder. Each run is saved as it ends, under a hash of all that decides its result."""

import json
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from palace_gym.errors import InputError
from palace_gym.files.writing import write_whole
from palace_gym.record.writer import MANIFEST
from palace_gym.report.replay.replay_page import REPLAY
from palace_gym.study.execution.request import OK, RunRequest, RunResult, timed_out

FORMAT = 1
MARKER, RUNS, RECORDS, FIGURES, EARLIER = "study.json", "runs", "records", "figures", "earlier"
RESULTS, SUMMARY, FLEETS, HEADROOM = "results.csv", "summary.csv", "fleets.csv", "headroom.csv"
ROBUSTNESS, CURVES, CROSSINGS = "robustness.csv", "curves.csv", "crossings.csv"
MARKDOWN, LATEX, REPORT = "summary.md", "summary.tex", "report.html"
TABLES = (RESULTS, SUMMARY, FLEETS, HEADROOM, ROBUSTNESS, CURVES, CROSSINGS, MARKDOWN, LATEX, REPORT)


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

    def is_continued_by(self, criteria: str, runs: Collection[str]) -> bool:
        """Whether tables of these runs would hold all that the folder's tables do."""
        published = self._marker.get("tables")
        return isinstance(published, list) and set(map(str, published)) <= {criteria, *runs}

    def note_tables(self, criteria: str, runs: Collection[str]) -> None:
        self._marker["tables"] = [criteria, *sorted(runs)]
        self._write_marker()

    def keys(self) -> set[str]:
        return {path.stem for path in (self.folder / RUNS).glob("*.json")}

    def finished(self, request: RunRequest) -> RunResult | None:
        """What is saved, unless it is unsound or damaged, or lacks the record that is now asked for.

        One that took longer than the present time limit has timed out, but stays saved.
        """
        try:
            saved = json.loads(self._path(request).read_bytes())
            is_whole = (saved["format"], saved["key"], saved["status"]) == (FORMAT, request.key, OK)
            said: dict[str, Any] = {key: tuple(saved.get(key, ())) for key in ("warnings", "not_ranked")}
            result = RunResult(OK, dict(saved["metrics"]), inputs=dict(saved.get("inputs", {})), **said)
            is_late = request.time_limit and saved.get("seconds", 0) > request.time_limit
        except (OSError, ValueError, KeyError, TypeError):
            return None
        has_record = not request.record or self.replay_of(request)
        if not (is_whole and result.is_sound and has_record):
            return None
        return replace(timed_out(request), inputs=result.inputs) if is_late else result

    def save(self, request: RunRequest, result: RunResult) -> None:
        """The replay is the record's last file, so that it vouches for the others."""
        for name in sorted(result.files, key=lambda name: name == REPLAY):
            write_whole(self.folder / RECORDS / request.key / name, result.files[name])
        entry = {"format": FORMAT, "key": request.key} | vars(result)
        del entry["files"]
        write_whole(self._path(request), json.dumps(entry) + "\n")

    def replay_of(self, request: RunRequest) -> str | None:
        """Its path within the folder."""
        name = f"{RECORDS}/{request.key}/{REPLAY}"
        return name if (self.folder / name).is_file() else None

    def _path(self, request: RunRequest) -> Path:
        return self.folder / RUNS / f"{request.key}.json"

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
