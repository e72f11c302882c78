"""Fates, the radio's limits, counting, and the hooks that watch and script the bus."""

import numpy as np
import pytest

import palace_gym
from palace_gym import Intents, LocalMethod, Scenario, Topic
from palace_gym.network.bus import Bus
from palace_gym.network.conditions import LINK, Conditions
from palace_gym.network.fates import FATE_NAMES
from palace_gym.simulation.simulation import Simulation

NOTE, OTHER = Topic("note", "number"), Topic("other")


def notes_that_arrive(has_company):
    bus = Bus(3, 1, 5, False)
    links = np.zeros(bus.endpoints, LINK)
    links["loss"] = 0.5
    bus.begin_step(0, Conditions(links, 1), None)
    for number in range(100):
        if has_company:
            bus.send(OTHER, OTHER.compose(0, 1))
            bus.send(NOTE, NOTE.compose(2, 1, number=-1))
        bus.send(NOTE, NOTE.compose(0, 1, number=number))
    bus.wait()
    return [number for number in bus.receive(NOTE)["number"].tolist() if number >= 0]


def test_a_fate_does_not_depend_on_other_messages():
    assert notes_that_arrive(False) == notes_that_arrive(True)
    assert 30 < len(notes_that_arrive(False)) < 70


class Talker(LocalMethod):
    """Agent 0 writes to the two others and the hub, and agent 2 to the hub."""

    def propose(self, view):
        bus = self.setting.bus
        bus.send(NOTE, NOTE.compose([0, 0, 0, 2], [1, 2, bus.hub, bus.hub]))
        return Intents([-1] * 3)


def fates(script=None, **network):
    agents = {"start": ["0,0", "2,0", "7,0"]}
    scenario = Scenario(palace={"grid": ["." * 8]}, agents=agents, network=network)
    simulation, seen = Simulation(scenario, Talker(), script=script), {}
    simulation.bus.observer = lambda topic, _, fates: seen.update({topic: [FATE_NAMES[f] for f in fates]})
    simulation.step()
    return seen[NOTE]


def test_range_access_points_and_bandwidth_limit_the_radio():
    heard, far = "delivered", "out of range"
    assert fates() == fates(range=7) == [heard] * 4
    assert fates(range=2) == [heard, far, heard, heard]
    assert fates(range=1, access_points=["6,0"]) == [far, far, far, heard]
    assert fates(access_points=[]) == [heard, heard, far, far]
    assert fates(bandwidth=64) == [heard, heard, "over bandwidth", heard]


def test_a_script_loses_the_messages_that_it_names():
    assert fates(lambda _, messages: messages["recipient"] == 2) == ["delivered", "lost", *["delivered"] * 2]


def test_access_points_need_a_range_and_a_place():
    with pytest.raises(palace_gym.InputError, match="`range`"):
        fates(access_points=["0,0"])
    with pytest.raises(palace_gym.InputError, match=r"network\.access_points"):
        fates(range=2, access_points="nowhere")


def test_a_planner_is_charged_the_same_on_a_perfect_network_as_on_a_lossy_one():
    calm, lossy = (
        palace_gym.run("lab", "kernel_pibt", steps=20, faults=faults).metrics
        for faults in ([], ["COMMS-DROP:0.001"])
    )
    for key in ("messages_sent", "bytes_sent", "board_messages_sent"):
        assert calm[key] == lossy[key]
    assert calm["messages_sent"] == 2 * 8 * 20


class Foreman(LocalMethod):
    leader = 3

    def reset(self, setting):
        self.heard = 0

    def propose(self, view):
        bus = self.setting.bus
        bus.send(OTHER, OTHER.compose(3, 0))
        bus.wait()
        self.heard += len(bus.receive(OTHER))
        return Intents([-1] * len(view.agents))


def test_a_hub_crash_silences_the_leader_that_a_method_names():
    foreman, crash = Foreman(), {"id": "HUB-CRASH", "start": 5, "end": 15}
    palace_gym.run("lab", foreman, steps=20, faults=[crash])
    assert foreman.heard == 10
    foreman.leader = 8
    with pytest.raises(palace_gym.MethodError, match="its `leader` is 8"):
        palace_gym.run("lab", foreman, steps=20, faults=[crash])
