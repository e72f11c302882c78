import numpy as np
import pytest

import palace_gym
from palace_gym import Scenario
from palace_gym.methods.kernel import auction
from palace_gym.record import codes
from palace_gym.record.reader import Record
from palace_gym.simulation.simulation import Simulation
from tests.floors import floor


def first_claims(start, job, seed=0, roles=None, **nodes):
    agents = {"start": start.split(), "roles": roles}
    scenario = Scenario(palace=floor("a-b b-c c-d d-e", **nodes), agents=agents, jobs={"list": [job]})
    return Simulation(scenario, "kernel_auction_whca", seed).propose()[1].tolist()


def test_the_lowest_bid_wins_and_ties_go_by_the_seed():
    job = {"kind": "visit", "at": "c"}
    assert first_claims("a d", job) == [-1, 0]
    assert {tuple(first_claims("a e", job, seed)) for seed in range(12)} == {(0, -1), (-1, 0)}


def test_of_two_that_are_equally_near_the_less_crowded_wins():
    # The agents on b and d are a move from the job. The third stands beside one of them.
    job = {"kind": "visit", "at": "c"}
    for seed in range(6):
        assert first_claims("b d a", job, seed) == [-1, 0, -1]
        assert first_claims("b d e", job, seed) == [0, -1, -1]


def test_a_crowd_outweighs_a_move():
    assert first_claims("d a" + " e" * 12, {"kind": "visit", "at": "c"}, e={"capacity": 12})[:2] == [-1, 0]


def test_runs_for_a_device_with_a_long_queue_are_called_last():
    def longest_queue(**method):
        simulation = Simulation(palace_gym.load_scenario("analysers", overrides=method), "kernel_auction_edf")
        for _ in range(600):
            simulation.step()
        jobs = simulation.engine.view().jobs
        return np.bincount(jobs["to"][jobs["status"] == codes.QUEUED]).max()

    assert longest_queue() < 0.8 * longest_queue(**{"method.ablate": "load"})


@pytest.mark.parametrize("job", [{"at": "d", "to": "e"}, {"at": "d", "to": "b", "role": "analyst"}])
def test_nothing_is_awarded_without_role_and_token(job, monkeypatch):
    def runner_bids_anyway(self, view):
        self.setting.bus.send(
            auction.BID, auction.BID.compose([0], self.setting.bus.hub, slot=0, id=0, cost=10)
        )

    keys = {"roles": {"runner": 1, "analyst": 1}, "e": {"requires": "restricted_entry"}}
    assert first_claims("c a", job, **keys) == [-1, 0]
    monkeypatch.setattr(auction.Auction, "_bid", runner_bids_anyway)
    assert first_claims("c a", job, **keys) == [-1, -1]


def test_max_bids_holds():
    free, capped = (
        palace_gym.run(method="kernel_auction_edf", steps=80, overrides={"method.max_bids": most}).metrics
        for most in (2000, 5)
    )
    assert free["bids_max"] > 5 == capped["bids_max"]
    assert capped["jobs_completed"] > 50


def test_spoofers_are_flagged_and_honest_bidders_are_not(tmp_path):
    runs = [
        palace_gym.run(
            "warehouse",
            "kernel_auction_whca",
            seed,
            steps=100,
            faults=["BID-SPOOF:1"],
            out=tmp_path / str(seed),
        ).metrics
        for seed in range(4)
    ]
    assert sum(metrics["senders_flagged"] for metrics in runs) >= 0.9 * 15 * len(runs)
    assert not any(metrics["false_alarms"] for metrics in runs)
    assert (Record(tmp_path / "0").events["kind"] == codes.BID_ANOMALY_DETECTED).sum() == runs[0][
        "detections"
    ]


def test_a_lost_call_is_repeated_within_the_step():
    calls = []

    def loses_the_first_call(topic, messages):
        calls.extend([topic] if topic is auction.CALL else [])
        return np.full(len(messages), topic is auction.CALL and len(calls) == 1)

    scenario = Scenario(palace={"grid": ["." * 9]}, agents={"start": ["0,0"]}, jobs={"list": [{"at": "8,0"}]})
    assert Simulation(scenario, "kernel_auction_whca", script=loses_the_first_call).propose()[1].tolist() == [
        0
    ]
    assert len(calls) == 2
