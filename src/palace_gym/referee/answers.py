"""An inquiry is done when, and only when, the drawer that was read is among its question's evidence."""

from palace_gym.record import codes
from palace_gym.record.journal import read_journal
from palace_gym.record.reader import DamagedRecordError, Record
from palace_gym.referee.ruling import JOBS, Ruling


def check_answers(record: Record, ruling: Ruling) -> None:
    if "memory" not in record.scenario:
        return
    events = record.events
    reads = events[events["kind"] == codes.DRAWER_READ][["step", "job", "agent"]].tolist()
    done = set(events[events["kind"] == codes.JOB_DONE][["step", "job"]].tolist())
    answering = _answering(record)
    for time, job, agent in reads:
        if (time, job) not in answering:
            ruling.add(JOBS, time, [agent], f"reads for job {job}, but the journal does not say what")
        elif answering[time, job] != ((time, job) in done):
            text = (
                "goes on after reading the answer to" if answering[time, job] else "gives a wrong answer to"
            )
            ruling.add(JOBS, time, [agent], f"{text} job {job}")


def _answering(record: Record) -> dict[tuple[int, int], bool]:
    """For each read, by its time and job, whether the drawer is evidence."""
    evidence: dict[tuple[str, str], set[str]] = {}
    asked, answering = {}, {}
    try:
        for stream in record.scenario["jobs"]:
            for question in stream.get("questions", ()):
                evidence.setdefault((question["id"], question["text"]), set()).update(question["evidence"])
        for entry in read_journal(record):
            if entry["event"] == "asked":
                asked[entry["job"]] = evidence[entry["question"], entry["text"]]
            elif entry["event"] == "read":
                answering[entry["step"], entry["job"]] = entry["drawer"] in asked[entry["job"]]
    except (KeyError, TypeError):
        raise DamagedRecordError(
            f"{record.folder} was altered: its journal does not fit its questions. "
            "Restore it from a copy, or run it again."
        ) from None
    return answering
