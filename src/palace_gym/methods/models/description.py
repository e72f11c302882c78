"""An agent in words, as far as a view shows it."""

import json
from math import inf

from palace_gym.methods.contract import Setting
from palace_gym.record import codes
from palace_gym.record.codes import NONE, agent_name
from palace_gym.world.view import View

_LONGEST_TEXT = 500
_HOLDS = {
    codes.CAPACITY: "the place ahead is full",
    codes.DOOR: "it has no token for the door",
    codes.SWAP: "another agent comes the other way",
    codes.EDGE: "the way is closed",
    codes.RBAC: "its role does not allow this",
    codes.DUPLICATE: "the work is already taken",
    codes.BLOCK: "the block ahead admits nobody now",
    codes.BATTERY: "its battery would not last",
    codes.STALLED: "its drive has stalled",
    codes.UNAVAILABLE: "the place takes no work now",
    codes.RECOVERED: "the baseline controller moved it",
}


def reason_in_words(reason: int) -> str:
    return f"{codes.REASONS[reason]}: {_HOLDS[reason]}"


def describe_job(setting: Setting, view: View, slot: int) -> dict[str, str]:
    job = view.jobs[slot]
    text = setting.texts.job(job)[:_LONGEST_TEXT]
    return {"kind": codes.KINDS[job["kind"]], "priority": codes.PRIORITIES[job["priority"]], "text": text}


def describe_agent(setting: Setting, view: View, agent: int) -> str:
    if not 0 <= agent < len(view.agents):
        raise IndexError(f"there is no agent {agent}")
    row = view.agents[agent]
    ids = setting.palace.ids
    role = list(setting.policy.roles)[row["role"]]
    said = [f"{agent_name(agent)} has the role {_quoted(role)} and is at {_quoted(ids[row['node']])}."]
    if view.ages[agent]:
        said.append(f"This news is {_counted(view.ages[agent], 'step')} old.")
    if row["job"] != NONE:
        job = describe_job(setting, view, row["job"])
        verb = "carries" if row["carrying"] else "has claimed"
        said.append(f"It {verb} a job of the kind {job['kind']}, priority {job['priority']}.")
        said.append(f"The job's text is {_quoted(job['text'])}.")
    elif not row["carrying"]:
        said.append("It has no job.")
    if row["target"] != NONE:
        hops = view.distance(agent, row["node"], row["target"])
        how_far = "with no way there" if hops == inf else f"{_counted(int(hops), 'move')} away"
        said.append(f"Its target is {_quoted(ids[row['target']])}, {how_far}.")
    if row["held"]:
        said.append(f"Its last action was changed ({reason_in_words(row['held'])}).")
    ways = [_way(setting, view, node) for node in view.neighbours(agent)]
    said.append(f"It may move to {', '.join(ways)}." if ways and not row["stalled"] else "It cannot move.")
    return " ".join(said)


def _way(setting: Setting, view: View, node: int) -> str:
    is_full = (view.places == node).sum() >= view.floor.capacity[node]
    return _quoted(setting.palace.ids[node]) + (" (full)" if is_full else "")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"
