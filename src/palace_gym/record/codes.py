"""The numbers that stand for actions, reasons, jobs and events. Records store them: only append."""

import numpy as np

NONE = -1

# A decision is the node to move to, or one of these.
WAIT = -1
QUEUE_RUN = -2
START_RUN = -3
READ = -4
NOWHERE = -5  # a move through a port that has no edge
GIVE_BACK = -6  # the job that it carries returns to where it was released
TURN_RIGHT = -7  # a quarter turn on the spot, clockwise
TURN_LEFT = -8
ACTION_NAMES = {
    WAIT: "WAIT",
    QUEUE_RUN: "QUEUE_RUN",
    START_RUN: "START_RUN",
    READ: "READ",
    NOWHERE: "NOWHERE",
    GIVE_BACK: "GIVE_BACK",
    TURN_RIGHT: "TURN_RIGHT",
    TURN_LEFT: "TURN_LEFT",
}
LEAST_DECISION = min(ACTION_NAMES)

# Why a decision was not executed as proposed, and what an agent spent a step on.
(
    CLEAR,
    CAPACITY,
    DOOR,
    SWAP,
    EDGE,
    RBAC,
    DUPLICATE,
    STALLED,
    UNAVAILABLE,
    RECOVERED,
    BLOCK,
    BATTERY,
    BUSY,
    BEHIND,
    AWAITS_LIFT,
    TURNING,
    DRIVING,
    RIDING,
    DWELLING,
    CHARGING,
    AWAITS_CHARGER,
    WORKING,
    CRASHED,
    UNPLANNED,
    AWAITS_TURN,
    ADMISSION,
    ESCORTED,
    MAKES_WAY,
    NO_WAY,
    METHOD_WAITS,
) = range(30)
REASONS = (
    "",
    "INV-ROUTE-001",
    "INV-ROUTE-002",
    "INV-ROUTE-SWAP",
    "INV-ROUTE-EDGE",
    "INV-RBAC",
    "INV-SCHED-DUP",
    "STALLED",  # the agent could not act
    "UNAVAILABLE",  # the zone or the device took no work
    "RECOVERED",  # the baseline controller moved it
    "INV-BLOCK",
    "INV-BATTERY",
    "BUSY",  # an earlier activity had not ended
    "BEHIND",  # the one ahead had not yet left
    "AWAITS_LIFT",
    "TURNING",
    "DRIVING",
    "RIDING",
    "DWELLING",
    "CHARGING",
    "AWAITS_CHARGER",
    "WORKING",  # it queued, started, read or gave back
    "CRASHED",
    "UNPLANNED",  # no plan that had reached it fitted its place
    "AWAITS_TURN",  # in its plan's order of entry
    "ADMISSION",  # traffic control did not let it into a narrow place
    "ESCORTED",
    "MAKES_WAY",  # for an escort
    "NO_WAY",  # it knew of no way to its target
    "METHOD_WAITS",  # its method proposed that it wait
)
# A hold is a refusal by the shield in the name of an invariant.
IS_HOLD = np.array([name.startswith("INV-") for name in REASONS])
INVARIANTS = tuple(name for name in REASONS if name.startswith("INV-"))

VISIT, DELIVER, RUN, INQUIRY, FETCH = range(5)
KINDS = ("visit", "deliver", "run", "inquiry", "fetch")

ROUTINE, URGENT, STAT = range(3)
PRIORITIES = ("ROUTINE", "URGENT", "STAT")

VACANT, WAITING, CARRIED, QUEUED, RUNNING, DONE = range(6)
STATUSES = ("vacant", "waiting", "carried", "queued", "running", "done")

LISTED = -1  # the `stream` of a job that was listed one by one

(
    JOB_RELEASED,
    JOB_TAKEN,
    JOB_QUEUED,
    JOB_STARTED,
    JOB_DONE,
    JOB_RETURNED,  # value: CRASHED, DOOR or NO_WAY; CLEAR if the method gave it back
    CLAIM_REFUSED,  # value: the reason
    VIOLATION,  # value: the reason
    FAULT_BEGAN,  # value: the fault's place in the scenario's list
    FAULT_ENDED,
    AGENT_CRASHED,
    TOKENS_REVOKED,
    TOKENS_RESTORED,
    EDGES_CLOSED,  # value: the group of edges
    EDGES_OPENED,
    ZONE_FROZEN,  # value: the zone
    ZONE_THAWED,
    DEVICE_DOWN,
    DEVICE_UP,
    BID_ANOMALY_DETECTED,  # the agent's bid was under what its known place allows
    REPORT_ANOMALY_DETECTED,  # it reported a place that it cannot have reached
    DRAWER_READ,  # value: the drawer's place in the store; the journal of inquiries tells more
    NO_PLAN,  # no longer written: it is the cause UNPLANNED
    JOB_STOPPED,  # value: which of its stops was made, counting the origin as 0
    ITEM_TAKEN,  # value: the item
) = range(25)
EVENTS = (
    "job_released",
    "job_taken",
    "job_queued",
    "job_started",
    "job_done",
    "job_returned",
    "claim_refused",
    "violation",
    "fault_began",
    "fault_ended",
    "agent_crashed",
    "tokens_revoked",
    "tokens_restored",
    "edges_closed",
    "edges_opened",
    "zone_frozen",
    "zone_thawed",
    "device_down",
    "device_up",
    "bid_anomaly_detected",
    "report_anomaly_detected",
    "drawer_read",
    "no_plan",
    "job_stopped",
    "item_taken",
)


def agent_name(agent: int) -> str:
    return f"agent_{agent}"
