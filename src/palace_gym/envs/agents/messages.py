"""The numbers that learning agents send each other over the bus."""

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, inlined, tight_kernel
from palace_gym.methods.contract import Setting
from palace_gym.network.topics import Topic
from palace_gym.palace.floor import Floor
from palace_gym.record.codes import NONE
from palace_gym.world.observations.layout import SENDERS

_HALF_OFFSET = 4  # the distance on the plan that reads as 0.5


class Messenger:
    """Each agent is sent the messages of those nearest to it. The bus decides which arrive, and when."""

    def __init__(self, setting: Setting, size: int) -> None:
        self._bus, self._floor = setting.bus, setting.rules.floor
        self._positions = setting.palace.positions
        self._size = size
        self._topic = Topic("learner", "node", numbers=(float, size))
        self._scratch = np.full((3, len(setting.palace)), NONE, np.int32)
        self.senders = np.full((setting.agents, SENDERS), NONE)  # of the messages that were last received

    def send(self, messages: Floats) -> None:
        """[agent, number]. An agent whose row is NaN sends nothing."""
        places = self._bus.onboard["node"].copy()
        nearest = np.full((len(places), SENDERS), NONE, np.int32)
        _find_nearest(self._floor, places, self._scratch, np.empty_like(places), nearest)
        recipients, slots = np.nonzero((nearest != NONE) & ~np.isnan(messages[nearest, 0]))
        senders = nearest[recipients, slots]
        batch = self._topic.compose(senders, recipients, node=places[senders], numbers_length=self._size)
        batch["numbers"] = messages[senders]
        self._bus.send(self._topic, batch)

    def receive(self, observations: Floats, layout: dict[str, slice]) -> None:
        """Write what has arrived into its blank fields: each sender's newest, the nearest sender first."""
        arrived = _newest(self._bus.receive(self._topic))
        places = self._bus.onboard["node"][arrived["recipient"]]
        offsets = np.nan_to_num(self._positions[arrived["node"]] - self._positions[places])
        order = np.lexsort((np.abs(offsets).sum(axis=1), arrived["recipient"]))
        recipients = arrived["recipient"][order]
        slots = np.arange(len(order)) - np.searchsorted(recipients, recipients)
        kept = order[slots < SENDERS]
        where = (recipients[slots < SENDERS], slots[slots < SENDERS])
        self.senders[:] = NONE
        self.senders[where] = arrived["sender"][kept]
        for name, values in (
            ("heard", 1 / np.maximum(1, self._bus.step - arrived["step"])[:, None]),
            ("sender_offset", offsets / (np.abs(offsets) + _HALF_OFFSET)),
            ("messages", arrived["numbers"]),
        ):
            field = observations[:, layout[name]]
            field.reshape(len(field), SENDERS, -1)[where] = values[kept]


def _newest(messages: Table) -> Table:
    messages = messages.take(np.lexsort((-messages["step"], messages["sender"], messages["recipient"])))
    is_first = np.ones(len(messages), np.bool_)
    is_first[1:] = np.diff(messages["sender"]) | np.diff(messages["recipient"])
    return messages.take(np.flatnonzero(is_first))


@tight_kernel
def _find_nearest(floor: Floor, places: Ints, scratch: Ints, beside: Ints, nearest: Ints) -> None:
    """In moves, either way along an edge, as the radio counts them. The scratch is NONE, and left so."""
    first_at, seen_by, queue = scratch[0], scratch[1], scratch[2]
    for agent in range(len(places) - 1, -1, -1):
        beside[agent], first_at[places[agent]] = first_at[places[agent]], agent
    wanted = min(SENDERS, len(places) - 1)
    for agent in range(len(places)):
        size = _reach(places[agent], agent, seen_by, queue, 0)
        done = found = 0
        while done < size and found < wanted:
            node = queue[done]
            done += 1
            other = first_at[node]
            while other != NONE and found < wanted:
                if other != agent:
                    nearest[agent, found] = other
                    found += 1
                other = beside[other]
            for edge in range(floor.first[node], floor.first[node + 1]):
                size = _reach(floor.head[edge], agent, seen_by, queue, size)
            for way in range(floor.first_in[node], floor.first_in[node + 1]):
                size = _reach(floor.tail_in[way], agent, seen_by, queue, size)
        for node in queue[:size]:
            seen_by[node] = NONE
    for place in places:
        first_at[place] = NONE


@inlined
def _reach(node: int, agent: int, seen_by: Ints, queue: Ints, size: int) -> int:
    if seen_by[node] == agent:
        return size
    seen_by[node], queue[size] = agent, node
    return size + 1
