import palace_gym
from palace_gym.record.reader import Record
from palace_gym.report.replay.replay_page import write_replay

BID = palace_gym.Topic("<b>bid</b>", cost=float)


class Bidder(palace_gym.Agent):
    def step(self, me):
        me.broadcast(BID, cost=0.5)
        me.wait("<img src=x> outbid")


def test_the_side_panel_shows_what_an_agent_sent_heard_and_missed(visit, tmp_path):
    drop = {"id": "COMMS-DROP", "intensity": 1, "at": "agent_2", "start": 0}
    palace_gym.run("lab", Bidder, agents=3, steps=4, faults=[drop], out=tmp_path)
    page = visit(write_replay(Record(tmp_path)), "#step=2&agent=0")
    for text in (
        "Heard <b>bid</b> from agent_1.",
        "Missed <b>bid</b> from agent_2: lost",
        "<img src=x> outbid",
    ):
        page.get_by_text(text).wait_for()
