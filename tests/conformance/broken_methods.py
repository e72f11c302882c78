"""A plug-in of methods that are each broken in one way."""

import random

import numpy as np

from palace_gym import START_RUN, WAIT, Kernel, Method, Proposal, Topic, register_method
from palace_gym.methods.contract import Intents, LocalMethod


class Sound(Kernel):
    def __init__(self):
        super().__init__(router="pibt")

    def pausing(self, view, agent):
        """Its proposal, with one agent made to wait."""
        plans, claims = super().propose(view)
        plans[agent % len(plans)] = WAIT
        return Proposal(plans, claims)


@register_method("unseeded")
class Unseeded(Sound):
    def propose(self, view):
        return self.pausing(view, random.SystemRandom().randrange(100))


@register_method("never_resets")
class NeverResets(Sound):
    calls = 0

    def propose(self, view):
        self.calls += 1
        return self.pausing(view, self.calls // 13)


@register_method("hashes_strings")
class HashesStrings(Sound):
    def propose(self, view):
        return self.pausing(view, hash(f"step {view.step}"))


@register_method("returns_floats")
class ReturnsFloats(Method):
    def propose(self, view):
        return Proposal(view.places / 1)


@register_method("jumps")
class Jumps(Method):
    def propose(self, view):
        return Proposal(view.places[::-1])


@register_method("edits_the_view")
class EditsTheView(Sound):
    def propose(self, view):
        view.jobs.base["deadline"] += 1
        return super().propose(view)


@register_method("enlarges_rooms")
class EnlargesRooms(Kernel):
    """The shield believes the capacities that this has overwritten; the referee reads the scenario's."""

    def __init__(self):
        super().__init__(router="direct")

    def reset(self, setting):
        setting.rules.floor.capacity.base[:] = 9
        super().reset(setting)


register_method("jams", lambda: Kernel(router="pibt", traffic=False), card={"guarantees": "deadlock_free"})
register_method("boasts", lambda: Kernel(router="direct"), card={"guarantees": "collision_free"})


@register_method("always_waits")
class AlwaysWaits(Method):
    def propose(self, view):
        return Proposal(np.full(len(view.agents), WAIT))


@register_method("never_starts_runs")
class NeverStartsRuns(Sound):
    def propose(self, view):
        plans, claims = super().propose(view)
        return Proposal(np.where(plans == START_RUN, WAIT, plans), claims)


@register_method("tires")
class Tires(Sound):
    def propose(self, view):
        return super().propose(view) if view.step < 700 else Proposal(view.places)


@register_method("gives_up")
class GivesUp(Sound):
    """It never gets over the first stalled agent that it sees."""

    def reset(self, setting):
        super().reset(setting)
        self.has_given_up = False

    def propose(self, view):
        self.has_given_up |= view.agents["stalled"].any()
        return Proposal(view.places) if self.has_given_up else super().propose(view)


@register_method("peeks")
class Peeks(LocalMethod):
    """Each agent follows another, wherever that one is."""

    def propose(self, view):
        return Intents(np.full(len(view.agents), -1), np.roll(view.agents["node"], 1))


@register_method("snoops")
class Snoops(LocalMethod):
    """Each agent makes for the place in the inbox of another."""

    here = Topic("here", "node")

    def propose(self, view):
        bus, agents = self.setting.bus, np.arange(len(view.agents))
        bus.send(self.here, self.here.compose(agents, np.roll(agents, 1), node=view.places))
        bus.wait()
        mail, targets = bus.receive(self.here), np.full(len(agents), -1)
        targets[(mail["recipient"] - 1) % len(agents)] = mail["node"]
        return Intents(np.full(len(agents), -1), targets)


register_method("poses_as_local", Sound, card={"view": "local"})


class Bidder(Sound):
    """It makes ten bids, whatever it is allowed."""

    def __init__(self, max_bids: int = 100):
        super().__init__()
        self.max_bids = max_bids

    def metrics(self):
        return {"bids": 10}


register_method("overspends", Bidder, card={"budgets": {"bids": 9}})
register_method("ignores_its_cap", Bidder, card={"budgets": {"bids": "max_bids"}})
register_method("reports_nothing", Bidder, card={"budgets": {"rounds": 2}})
register_method(
    "unfaithful", Sound, card={"fidelity": {"It plans ahead.": "broken_methods.py::test_plans_ahead"}}
)
register_method("untested", Sound, card={"fidelity": {"It plans ahead.": "nowhere.py::test_plans_ahead"}})


class Vain(Sound):
    def __init__(self, ablate: str | None = None):
        super().__init__()


_FORESIGHT = {"mechanisms": {"foresight": {"showcase": "corridor", "metric": "throughput:max"}}}
register_method("vain", Vain, card=_FORESIGHT)
register_method("has_no_switch", Sound, card=_FORESIGHT)
register_method("fears_nothing_real", Sound, card={"faults": ["AGENT-STALL", "BID-SPOOF"]})


def test_plans_ahead():
    assert hasattr(Sound().router, "horizon")
