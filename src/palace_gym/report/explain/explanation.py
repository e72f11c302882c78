"""What one agent proposed in one step, what happened, and why."""

from dataclasses import dataclass

from palace_gym.errors import InputError
from palace_gym.record import codes
from palace_gym.record.codes import ACTION_NAMES, NONE, REASONS, agent_name
from palace_gym.report.explain.beliefs import BeliefStory
from palace_gym.report.explain.moment import Moment
from palace_gym.report.explain.phrases import DEEDS, FAULT_EVENTS, REFUSALS, RETURNS
from palace_gym.report.explain.reasons import sentence, why

_OUTCOMES = {"answer": "is the answer", "miss": "is not the answer", "planted": "was planted"}


@dataclass(frozen=True)
class Explanation:
    agent: str
    role: str
    step: int
    node: str
    job: str | None
    proposed: str
    executed: str
    reason: str | None  # why the two differ
    cause: str | None  # what it spent the step on, unless that was a plain move or it had no work
    blocker: str | None  # who was in its way
    charge: int | None  # moves left in its battery
    held_for: int  # steps in a row, with this one
    why: list[str]
    events: list[str]
    believed: list[str]  # this and the next are empty without a fleet memory
    truth: list[str]


def agent_number(name: str, agents: int) -> int:
    """`agent_3`, or just `3`."""
    digits = name.strip().removeprefix("agent_")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 10 and int(digits) < agents):
        raise InputError(f"--agent: unknown agent '{name}'. Name one of agent_0 to {agent_name(agents - 1)}.")
    return int(digits)


def explain(moment: Moment, agent: int) -> Explanation:
    reason = int(moment.reasons[agent])
    record = moment.record
    story = BeliefStory(moment, agent)
    return Explanation(
        agent=agent_name(agent),
        role=record.manifest["roles"][record.start["roles"][agent]],
        step=moment.step,
        node=moment.floor.describe(int(moment.places[agent])),
        job=_job(moment, agent, story.request()),
        proposed=_decision(moment, agent, int(moment.proposed[agent])),
        executed=_decision(moment, agent, int(moment.executed[agent])),
        reason=REASONS[reason] or None,
        cause=REASONS[moment.causes[agent]] or None,
        blocker=None if moment.blockers[agent] == NONE else agent_name(moment.blockers[agent]),
        charge=None if moment.charges is None else int(moment.charges[agent]),
        held_for=int(moment.held_for[agent]),
        why=why(moment, agent),
        events=[
            _event(moment, *event)
            for event in moment.events_of(agent)[["kind", "agent", "job", "value"]].tolist()
        ],
        believed=story.believed(),
        truth=story.truth(),
    )


def _decision(moment: Moment, agent: int, decision: int) -> str:
    if decision == moment.before[agent]:
        return "WAIT"
    return ACTION_NAMES[decision] if decision < 0 else f"move to {moment.name(decision)}"


def _job(moment: Moment, agent: int, request: str | None) -> str | None:
    id, is_carried = moment.job_of(agent)
    if id == NONE:
        return None
    job = moment.record.jobs[id]
    first, *others = map(moment.name, moment.record.stops_of(id))
    way = f"from {first} to {', then '.join(others)}" if others else f"at {first}"
    if request:
        way = f"to {first}, asking for {request}"
    for asked in moment.journal_of(id, "asked")[:1]:
        way += f", asking {asked['text']!r}"
    return (
        f"{'carries' if is_carried else 'claims'} {moment.record.job_name(id)}: "
        f"{codes.PRIORITIES[job['priority']]} {codes.KINDS[job['kind']]} {way}, due by step {job['deadline']}"
    )


def _event(moment: Moment, kind: int, agent: int, job: int, value: int) -> str:
    if kind in DEEDS:
        return f"{DEEDS[kind]} {moment.record.job_name(job)}"
    for read in moment.journal_of(job, "read")[-1:] if kind == codes.DRAWER_READ else ():
        return f"read {read['text']!r}, which {_OUTCOMES[read['outcome']]}"
    if kind == codes.VIOLATION:
        return f"broke {REASONS[value]}. {sentence(moment, agent, value)}"
    if kind == codes.CLAIM_REFUSED:
        return f"was refused its claim ({REASONS[value]}). {REFUSALS[value]}"
    if kind == codes.JOB_RETURNED:
        return f"gave back {moment.record.job_name(job)}{RETURNS[value]}"
    return FAULT_EVENTS.get(kind, codes.EVENTS[kind].replace("_", " "))
