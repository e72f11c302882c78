"""What agents learn of the zones, and the summaries by which they share it.

An agent's own counts never leave it. Now and then it tells its group's speaker its worst few zones, each
with two shares; the speaker averages what it is told, and tells every group.
"""

from typing import NamedTuple

import numpy as np

from palace_gym.compiled import Floats, Ints, Table, inlined, tight_kernel
from palace_gym.network.bus import Bus
from palace_gym.network.topics import Topic
from palace_gym.record.codes import NONE

DELAY, WASTE = range(2)  # steps under way that brought no headway; claims that were lost
ZONES_TOLD = 4
_WHOLE = 1_000  # shares travel in thousandths
_TRUST = 0.3  # how far one summary moves a belief
_KEPT = 0.9  # of a belief, from one sharing to the next
_DOUBT = 2  # tries added to every count, so that one bad try is no certainty

_FIELDS = (("zone", ZONES_TOLD), ("delay", ZONES_TOLD), ("waste", ZONES_TOLD))
OWN_SUMMARY, GROUP_SUMMARY = Topic("own summary", *_FIELDS), Topic("group summary", *_FIELDS)


class Experience(NamedTuple):
    """Each is [agent, zone, DELAY or WASTE]."""

    tries: Floats  # since it last shared
    losses: Floats
    beliefs: Floats


def new_experience(agents: int, zones: int) -> Experience:
    return Experience(*np.zeros((3, agents, zones, 2), np.float32))


@inlined
def note(experience: Experience, number: int, zone: int, kind: int, is_lost: bool) -> None:
    experience.tries[number, zone, kind] += 1
    experience.losses[number, zone, kind] += is_lost


class Sharing:
    """Agent k is in group k mod `groups`. Members speak for their group in turn, so none is indispensable."""

    def __init__(self, bus: Bus, experience: Experience, groups: int, every: int) -> None:
        self._bus, self._experience, self._groups, self._every = bus, experience, groups, every
        self._everyone = np.arange(len(experience.tries))
        self._sizes = np.bincount(self._everyone % groups)
        self._gathered = np.zeros_like(experience.tries)  # by each agent, for when it next speaks
        self._reports = np.zeros(len(self._everyone), np.float32)
        self.sent = self.received = 0

    def exchange(self, step: int, is_silent: bool) -> None:
        """A summary that comes late still counts, so the inboxes are read at every step.

        A silent agent still learns from its own experience.
        """
        bus, is_due = self._bus, step > 0 and step % self._every == 0
        speakers = np.arange(self._groups) + self._groups * (step // self._every % self._sizes)
        if is_due:
            shares = self._reflect()
            if is_silent:
                return
            self._report(speakers, shares)
        bus.wait(4)
        if len(reports := bus.receive(OWN_SUMMARY)):
            _gather(reports, self._gathered, self._reports)
        if is_due:
            self._announce(speakers)
        bus.wait(4)
        if len(summaries := bus.receive(GROUP_SUMMARY)):
            _believe(summaries, self._experience.beliefs)
        self.received += len(reports) + len(summaries)

    def _reflect(self) -> Floats:
        """Each agent learns from its own counts, and starts them anew. Returns the shares that it lost."""
        tries, losses, beliefs = self._experience
        shares = losses / (tries + _DOUBT)
        beliefs[:] = _KEPT * beliefs + _TRUST * (shares - beliefs) * (tries > 0)
        beliefs.clip(0, out=beliefs)
        tries[:] = losses[:] = 0
        return np.asarray(shares)

    def _report(self, speakers: Ints, shares: Floats) -> None:
        messages = OWN_SUMMARY.compose(self._everyone, speakers[self._everyone % self._groups])
        self._send(OWN_SUMMARY, _filled(messages, shares))

    def _announce(self, speakers: Ints) -> None:
        means = self._gathered[speakers] / self._reports[speakers].clip(1)[:, None, None]
        self._gathered[speakers] = self._reports[speakers] = 0
        messages = _filled(GROUP_SUMMARY.compose(speakers, speakers), means).repeat(len(self._everyone))
        messages["recipient"] = np.tile(self._everyone, len(messages) // len(self._everyone))
        self._send(GROUP_SUMMARY, messages)

    def _send(self, topic: Topic, messages: Table) -> None:
        self._bus.send(topic, messages)
        self.sent += len(messages)


def _filled(messages: Table, shares: Floats) -> Table:
    """With each sender's worst zones. One that has nothing to tell says nothing."""
    worst = np.argsort(-shares.sum(axis=2), axis=1, kind="stable")[:, :ZONES_TOLD]
    told = np.rint(np.take_along_axis(shares, worst[:, :, None], axis=1) * _WHOLE)
    count = worst.shape[1]
    messages["zone"] = NONE
    messages["zone"][:, :count] = np.where(told.any(axis=2), worst, NONE)
    messages["delay"][:, :count], messages["waste"][:, :count] = told[..., DELAY], told[..., WASTE]
    return np.asarray(messages[told.any(axis=(1, 2))])


@tight_kernel
def _gather(messages: Table, gathered: Floats, reports: Floats) -> None:
    for at in range(len(messages)):
        message = messages[at]
        reports[message.recipient] += 1
        for i in range(ZONES_TOLD):
            if message.zone[i] != NONE:
                gathered[message.recipient, message.zone[i], DELAY] += message.delay[i] / _WHOLE
                gathered[message.recipient, message.zone[i], WASTE] += message.waste[i] / _WHOLE


@tight_kernel
def _believe(messages: Table, beliefs: Floats) -> None:
    for at in range(len(messages)):
        message = messages[at]
        for i in range(ZONES_TOLD):
            if message.zone[i] != NONE:
                belief = beliefs[message.recipient, message.zone[i]]
                belief[DELAY] += _TRUST * (message.delay[i] / _WHOLE - belief[DELAY])
                belief[WASTE] += _TRUST * (message.waste[i] / _WHOLE - belief[WASTE])
