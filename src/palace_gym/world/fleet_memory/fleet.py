"""What agents keep in mind from one step to the next besides reports, and what a step gives out."""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, inner, row_type, tight_kernel
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.record.fleet_memory import BELIEF, LEAD
from palace_gym.world.fleet_memory.reports import OF_BELIEFS, Reports, weight_at
from palace_gym.world.fleet_memory.weighing import decide, weigh

REPORT_FIELDS = ("subject", "node", "value", "seen")  # after its witness
_MOST_REPORTS = 64  # in one step, on average over the agents
_MOST_LEADS = 4

SEEKER = row_type(
    kind=np.int64,  # that it seeks, or NONE
    request=np.int64,
    since=np.int64,  # its search passes over the places that it has seen since this step
    took=np.int64,  # the item that it picked up in this step, or NONE
    target=np.int64,
    basis=np.int64,
    believed=np.int64,  # the item that it believes there, or NONE
    witness=np.int64,
    chosen=np.int64,  # the step
    lies=np.bool_,
    last_node=np.int32,  # these three are as the last step began
    last_target=np.int32,
    last_lacks=np.int64,
)
TALLY = row_type(
    outgoing=np.int64,
    leads=np.int64,  # of this step
    visit=np.int64,  # numbers the searches of the floor
    lies=np.int64,
    search_steps=np.int64,
    belief_trips=np.int64,
    belief_trips_in_vain=np.int64,
    moves_misled=np.int64,
)
VISIT = row_type(number=np.int64, cost=np.int64)


class Fleet(NamedTuple):
    seekers: Table
    outbox: Ints  # [report, (witness, *REPORT_FIELDS)]
    leads: Table
    tally: Table  # one row
    visits: Table  # [node]; this and the next are scratch
    frontier: Ints
    by_meaning: bool
    key: int  # of the liars' draws


def new_fleet(floor: Floor, agents: int, by_meaning: bool, key: int) -> Fleet:
    seekers = np.zeros(agents, SEEKER)
    seekers["kind"] = seekers["took"] = seekers["target"] = seekers["last_target"] = NONE
    return Fleet(
        seekers,
        np.zeros((_MOST_REPORTS * (agents + 16), 1 + len(REPORT_FIELDS)), np.int64),
        np.zeros(_MOST_LEADS * agents, LEAD),
        np.zeros(1, TALLY),
        np.zeros(len(floor.capacity), VISIT),
        np.zeros(len(floor.capacity) + len(floor.head), np.int64),
        by_meaning,
        key,
    )


@inner
def note_lead(reports: Reports, fleet: Fleet, agent: int, subject: int, node: int, step: int) -> Table:
    """A new row, with what the agent believes of the subject unless that is NONE."""
    lead: Table = fleet.leads[fleet.tally[0].leads]
    fleet.tally[0].leads += 1
    lead["step"], lead["agent"], lead["node"], lead["basis"] = step, agent, node, BELIEF
    lead["job"] = lead["item"] = lead["towards"] = lead["witness"] = NONE
    lead["seen"] = lead["witnesses"] = lead["truth"] = lead["indeterminacy"] = lead["falsity"] = 0
    if subject != NONE:
        _, _, lead["witness"], lead["seen"] = decide(reports, agent, subject, step)
        truth, falsity, lead["witnesses"] = weigh(reports, agent, subject, step)
        lead["truth"], lead["falsity"] = int(100 * truth + 0.5), int(100 * falsity + 0.5)
        lead["indeterminacy"] = 100 - lead["truth"] - lead["falsity"]
    return lead


@tight_kernel
def observe(reports: Reports, fleet: Fleet, step: int, rows: Floats) -> None:
    """Fill a row of zeros for each agent, with the columns of `beliefs.OBSERVED`."""
    for agent in range(len(fleet.seekers)):
        seeker, row = fleet.seekers[agent], rows[agent]
        if seeker.kind != NONE:
            row[0] = row[3] = row[5] = 1  # with no lead, all is doubt
            if seeker.basis == BELIEF:
                seen = decide(reports, agent, seeker.believed, step)[3]
                truth, falsity, _ = weigh(reports, agent, seeker.believed, step)
                row[1], row[2], row[3], row[4] = 1, truth, 1 - truth - falsity, falsity
                row[5] = 1 - weight_at(reports, OF_BELIEFS, step - seen)
