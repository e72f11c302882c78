"""The record's codes in words, for `explain` and the replay alike."""

from palace_gym.record import codes, fleet_memory

# Each follows an agent's name. {place} is where it is bound, and {blocker} who is in its way.
CAUSES = {
    codes.CAPACITY: "is held, since the node ahead is full",
    codes.DOOR: "is held at a door for which it has no valid token",
    codes.SWAP: "is held, since {blocker} wants the same edge the other way",
    codes.EDGE: "is held, since no open edge leads that way",
    codes.RBAC: "is held, since its role or its job does not allow that",
    codes.DUPLICATE: "is held, since there is no job to queue or start",
    codes.STALLED: "is stalled by a fault",
    codes.UNAVAILABLE: "waits, since a fault keeps the zone or the device from taking work",
    codes.RECOVERED: "is moved by the shield's baseline controller",
    codes.BLOCK: "is held outside a block that is full, or in use the other way",
    codes.BATTERY: "is held, since its charge would reach no charger after that move",
    codes.BUSY: "has not finished what it began",
    codes.BEHIND: "waits for {blocker} to get out of its way",
    codes.AWAITS_LIFT: "waits for the lift",
    codes.TURNING: "turns towards {place}",
    codes.DRIVING: "drives to {place}",
    codes.RIDING: "rides the lift to {place}",
    codes.DWELLING: "is being loaded or unloaded",
    codes.CHARGING: "is charging",
    codes.AWAITS_CHARGER: "waits for a free charger",
    codes.WORKING: "works on the spot",
    codes.CRASHED: "has crashed",
    codes.UNPLANNED: "waits for a plan: the planner's were lost or late, or rested on old news of its place",
    codes.AWAITS_TURN: "waits for its turn in its plan's order of entry",
    codes.ADMISSION: "waits until traffic control lets it into a narrow place",
    codes.ESCORTED: "is escorted by traffic control",
    codes.MAKES_WAY: "makes way for an escort",
    codes.NO_WAY: "knows of no way to its target",
    codes.METHOD_WAITS: "waits, as its method proposed",
}

# Why a claim was refused.
REFUSALS = {
    codes.RBAC: "The job is not for it or its role.",
    codes.DUPLICATE: "Another has it, or it is over.",
    codes.BATTERY: "Its charge would not last through the job and on to a charger.",
}

# Each follows the name of a job that was given back.
RETURNS = {
    codes.CLEAR: "",
    codes.CRASHED: "",
    codes.DOOR: ", since the tokens that it has left open no way there",
    codes.NO_WAY: ", since it has long known of no way there",
}

# Each comes before the name of a job.
DEEDS = {
    codes.JOB_RELEASED: "was given",
    codes.JOB_TAKEN: "took",
    codes.JOB_QUEUED: "queued",
    codes.JOB_STARTED: "started",
    codes.JOB_DONE: "completed",
    codes.JOB_STOPPED: "made a stop of",
    codes.ITEM_TAKEN: "picked up the item of",
}

# Each follows the place that an agent goes to when it believes in no item.
SEARCHES = {
    fleet_memory.MEANING: "the likeliest for its distance of the places that it has yet to search",
    fleet_memory.SWEEP: "the nearest of the places that it has yet to search",
    fleet_memory.METHOD: "as its method chose",
    fleet_memory.NO_IDEA: "since it can reach no place that is left to search",
}

FAULT_EVENTS = {
    codes.AGENT_CRASHED: "crashed",
    codes.TOKENS_REVOKED: "lost its tokens",
    codes.TOKENS_RESTORED: "got its tokens back",
}
