"""An evolution's folder. The checkpoint is the truth, and the log and the genome are written from it."""

import json
from pathlib import Path
from typing import Any

import yaml

from palace_gym.errors import InputError
from palace_gym.files.schema import Schema, check_format, validate
from palace_gym.files.text import read_text
from palace_gym.files.writing import write_output, write_whole
from palace_gym.files.yaml_file import Source
from palace_gym.record.writer import check_vacant, seal_of
from palace_gym.study.evolution.breeding import Member

CHECKPOINT_FORMAT = 1
CHECKPOINT, LOG, GENOME = "checkpoint.json", "mutation_log.jsonl", "genome.yaml"


class Scored(Schema):
    member: Member
    scores: tuple[float | None, ...]  # on each of its generation's seeds

    @property
    def fitness(self) -> float | None:
        defined = [score for score in self.scores if score is not None]
        return sum(defined) / len(defined) if len(defined) == len(self.scores) else None


class Generation(Schema):
    seeds: tuple[int, ...]
    ranking: tuple[Scored, ...]  # the best first


class Checkpoint(Schema):
    format: int = CHECKPOINT_FORMAT
    terms: dict[str, Any]  # all that decides the course of the evolution
    installation: str
    generations: tuple[Generation, ...] = ()


def resume(folder: Path, fresh: Checkpoint, force: bool) -> Checkpoint:
    """What the folder holds of this same evolution. With `force`, whatever else it holds gives way."""
    path = folder / CHECKPOINT
    if not path.is_file():
        if not (force and folder.is_dir()):
            check_vacant(folder)
        return fresh
    data = _read(path)
    check_format(data, CHECKPOINT_FORMAT, Source(str(path)))
    problem = f"{path} is truncated or altered. Restore it from a copy"
    if data.pop("seal", None) == seal_of(data):
        saved = _migrated(validate(Checkpoint, data, Source(str(path))), fresh)
        key = next((key for key, value in fresh.terms.items() if saved.terms.get(key) != value), None)
        if key is None:
            return saved
        other = (
            "another scenario, or other settings"
            if key in ("scenario", "has_memory")
            else f"--{key} {saved.terms.get(key)}"
        )
        problem = f"--out {folder}: its evolution began with {other}. Repeat that"
    if not force:
        raise InputError(f"{problem}, use a new folder, or start afresh with --force.")
    return fresh


def save(folder: Path, checkpoint: Checkpoint, force: bool) -> None:
    data = checkpoint.model_dump(mode="json")
    write_whole(folder / CHECKPOINT, json.dumps(data | {"seal": seal_of(data)}) + "\n")
    if not checkpoint.generations:
        return
    best = checkpoint.generations[-1].ranking[0].member
    heading = f"# Genome {best.id}, the best of generation {len(checkpoint.generations) - 1}.\n"
    files = {
        folder / GENOME: heading + yaml.safe_dump(best.genome.to_dict(), sort_keys=False),
        folder / LOG: "".join(json.dumps(line) + "\n" for line in _log(checkpoint)),
    }
    for path, text in files.items():
        # A file that the checkpoint gives exactly holds no edit, whichever release wrote it.
        write_output(path, text, force or (path.is_file() and path.read_bytes() == text.encode()))


def _migrated(saved: Checkpoint, fresh: Checkpoint) -> Checkpoint:
    """Release 0.1 hashed a store with its hidden notes, so that digest cannot be made again to compare."""
    if "has_memory" in saved.terms:
        return saved
    renewed = ("has_memory", "scenario") if fresh.terms["has_memory"] else ("has_memory",)
    return saved.model_copy(update={"terms": saved.terms | {key: fresh.terms[key] for key in renewed}})


def _read(path: Path) -> dict[str, Any]:
    """Nothing, if it is damaged."""
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError, RecursionError):
        return {}


def _log(checkpoint: Checkpoint) -> list[dict[str, Any]]:
    return [
        {
            "format": CHECKPOINT_FORMAT,
            "generation": number,
            **scored.member.to_dict(),
            "seeds": generation.seeds,
            "scores": scored.scores,
            "fitness": scored.fitness,
            "kept": rank < checkpoint.terms["keep"],
        }
        for number, generation in enumerate(checkpoint.generations)
        for rank, scored in enumerate(generation.ranking)
    ]
