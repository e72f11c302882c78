"""Messages in the record, `explain` and the export."""

import csv
import io
import json
from collections import Counter

import pytest

import palace_gym
from palace_gym import Agent, Topic
from palace_gym.network import archive

BID = Topic("bid", cost=float, why=str)


class Bidder(Agent):
    def step(self, me):
        me.inbox(BID)
        me.broadcast(BID, cost=0.75 + me.step, why="=nearest")
        me.wait("outbid")


def exported(palace, folder):
    return list(csv.DictReader(io.StringIO(palace("export", folder, "--format", "messages").out)))


def test_explain_names_a_lost_bid(palace, tmp_path):
    palace_gym.run("lab", Bidder, agents=3, steps=6, faults=["COMMS-DROP:0.3"], out=tmp_path)
    lost = next(row for row in exported(palace, tmp_path) if row["fate"] == "lost")
    step = int(lost["step"])
    assert json.loads(lost["fields"]) == {"cost": 0.75 + step, "why": "=nearest"}
    told = " ".join(palace("explain", tmp_path, "--agent", lost["recipient"], "--step", step).out.split())
    assert f"bid(cost={0.75 + step}, why='=nearest') from {lost['sender']}" in told.partition("missed")[2]
    assert f"in step {step}: lost" in told and "said 'outbid'" in told
    sent = palace("explain", tmp_path, "--agent", lost["sender"], "--step", step, "--json").json["messages"][
        "sent"
    ]
    assert [
        each["fate"] for each in sent if (each["topic"], each["recipient"]) == ("bid", lost["recipient"])
    ] == ["lost"]


@pytest.mark.parametrize(
    ("method", "faults", "settings"),
    [
        ("kernel_pibt", [], {}),
        ("kernel_pibt", ["COMMS-DELAY:1", "HUB-CRASH"], {}),
        ("ripple_effect", ["COMMS-DROP:0.2", "ID-SPOOF", "REPLAY"], {"network.range": 4}),
        ("ripple_effect", ["COMMS-DELAY", "AGENT-CRASH", "REPLAY"], {"network.signed": True}),
    ],
)
def test_the_export_adds_up_to_the_metrics(method, faults, settings, palace, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "_BYTES_PER_FILE", 20_000)
    metrics = palace_gym.run("lab", method, steps=40, faults=faults, overrides=settings, out=tmp_path).metrics
    fates = Counter(row["fate"] for row in exported(palace, tmp_path))
    lost = fates["lost"] + fates["out of range"] + fates["over bandwidth"]
    assert (fates["delivered"] + fates["late"] + lost, lost) == (
        metrics["messages_sent"],
        metrics["messages_lost"],
    )
    assert fates["forged"] + fates["replayed"] == metrics["messages_tampered_delivered"]
    assert fates["rejected"] == sum((metrics["messages_rejected"] or {}).values())
    assert fates["delivered"] and (lost or not faults)


def test_past_its_limit_a_record_counts_and_says_so(palace, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "_BYTES_PER_FILE", 1)
    monkeypatch.setattr(archive, "MOST_BYTES", 10_000)
    palace_gym.run("lab", Bidder, agents=3, steps=20, out=tmp_path)
    index = json.loads((tmp_path / "run.json").read_text())["messages"]
    assert index["topics"][0]["fates"] == {"delivered": 120}
    assert 0 < len(exported(palace, tmp_path)) == 6 * index["counted_from"] < 120
    assert "only counts" in palace("export", tmp_path, "--format", "messages").err
    assert "only counts" in palace("explain", tmp_path, "--agent", 0, "--step", 19).out
