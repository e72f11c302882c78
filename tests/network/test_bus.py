import numpy as np
import pytest

import palace_gym
from palace_gym import Topic
from palace_gym.network.bus import TICKS, Bus
from palace_gym.network.conditions import LINK, Conditions
from palace_gym.network.signing import FRESH_STEPS

NOTE = Topic("note", "number")


def exchange(steps=1, count=2000, signed=False, **link):
    """Agent 0 sends agent 1 numbered notes. Returns the bus, and each arrival's (tick, number)."""
    bus, arrivals = Bus(2, 1, 5, signed), []
    links = np.zeros(bus.endpoints, LINK)
    for field, value in link.items():
        links[field][1] = value
    for step in range(steps):
        bus.begin_step(step, Conditions(links, 1) if link else None, None)
        bus.send(
            NOTE, NOTE.compose(0, np.ones(count * (step == 0), int), number=np.arange(count * (step == 0)))
        )
        for _ in range(TICKS):
            bus.wait()
            arrivals += [(bus.tick, number) for number in bus.receive(NOTE)["number"].tolist()]
    return bus, arrivals


def test_on_a_perfect_network_a_message_takes_one_tick():
    assert exchange(count=3)[1] == [(1, 0), (1, 1), (1, 2)]


def test_loss_delay_and_partitions_are_as_stated():
    bus, arrivals = exchange(loss=0.3)
    assert len(arrivals) == pytest.approx(1400, rel=0.05) and bus.metrics()["messages_lost"] == 2000 - len(
        arrivals
    )
    assert {tick for tick, _ in exchange(steps=3, delay=12)[1]} == set(range(1, 14))
    assert exchange(side=1)[1] == exchange(silent=True)[1] == []


def test_the_signed_bus_drops_the_duplicates_that_the_plain_one_delivers():
    plain, signed = (exchange(4, signed=signed, duplicate=0.5, reorder=0.5)[1] for signed in (False, True))
    numbers = [number for _, number in signed]
    assert len(plain) == pytest.approx(3000, rel=0.05)
    assert numbers != sorted(numbers) == list(range(2000))


def test_a_stale_message_is_dropped_so_that_its_nonce_can_be_forgotten():
    bus, arrivals = exchange(20, signed=True, delay=190)
    assert max(arrivals)[0] == (FRESH_STEPS + 1) * TICKS
    assert bus.metrics()["messages_rejected"] == {"forged": 0, "replayed": 0, "stale": 2000 - len(arrivals)}


@pytest.mark.parametrize("fault", ["ID-SPOOF", "REPLAY"])
@pytest.mark.parametrize("method", ["kernel_auction_whca", "hierarchical_hub_local"])
def test_tampering_harms_the_plain_bus_and_is_all_dropped_on_the_signed_one(method, fault):
    def metrics(faults, signed):
        return palace_gym.run(
            method=method, steps=150, faults=faults, overrides={"network.signed": signed}
        ).metrics

    calm, plain, signed = metrics([], False), metrics([f"{fault}:1"], False), metrics([f"{fault}:1"], True)
    assert plain["messages_tampered_delivered"] > 0 and plain["jobs_completed"] < calm["jobs_completed"]
    assert (
        sum(signed["messages_rejected"].values())
        == signed["messages_forged"] + signed["messages_replayed"]
        > 0
    )
    assert (signed["messages_tampered_delivered"], signed["decision_hash"]) == (0, calm["decision_hash"])


def test_signing_does_not_stop_an_insider_but_the_detector_names_it():
    metrics = palace_gym.run(steps=60, faults=["COMMS-POISON"], overrides={"network.signed": True}).metrics
    assert (metrics["senders_falsified"], metrics["senders_flagged"], metrics["false_alarms"]) == (4, 4, 0)
