"""The tables that a record has of items and beliefs. A `step` is the time at which the row became true."""

import numpy as np

from palace_gym.compiled import row_type
from palace_gym.record.codes import agent_name

SITE, STORE = -2, -3  # witnesses that are no agents

# Why an agent makes for a place.
BELIEF, MEANING, SWEEP, METHOD, NO_IDEA = range(5)

PLACEMENT = row_type(step=np.int32, item=np.int32, node=np.int32)  # the node is NONE once it is picked up
REQUEST = row_type(job=np.int32, request=np.int32)

# Where an agent set out for, or, without a job, a closed edge that it was told of.
LEAD = row_type(
    step=np.int32,
    agent=np.int32,
    job=np.int32,
    item=np.int32,  # that it believes there, or NONE
    node=np.int32,
    towards=np.int32,  # the other end of a closed edge, or NONE
    basis=np.int8,
    witness=np.int32,  # whose word decided; this and the rest are of a belief only
    seen=np.int32,
    witnesses=np.int8,
    truth=np.int8,  # in percent
    indeterminacy=np.int8,
    falsity=np.int8,
)
TRUST = row_type(step=np.int32, holder=np.int32, witness=np.int32, is_trusted=np.int8)  # the hub is last
LIAR = row_type(step=np.int32, agent=np.int32, lies=np.int8)

TABLES = {"placements": PLACEMENT, "requests": REQUEST, "leads": LEAD, "trust": TRUST, "liars": LIAR}


def witness_name(witness: int) -> str:
    return {SITE: "the site", STORE: "the store"}.get(witness) or agent_name(witness)


def sighting_in_words(witness: int, holder: int, age: int, itself: str = "it") -> str:
    """Such as "agent_3 saw it there 12 steps ago"."""
    if witness == STORE:
        return "the store has it there"
    who = itself if witness == holder else witness_name(witness)
    return f"{who} saw it there " + ("just now" if age == 0 else f"{age:,} step{'s' * (age > 1)} ago")
