import palace_gym
from palace_gym.memory import Note
from palace_gym.record.reader import Record
from palace_gym.report.replay.replay_page import write_replay

QUESTION = "Where is the </script><b>boiler?"


def test_the_replay_shows_an_inquirys_question_its_drawers_and_its_way(visit, tmp_path):
    notes = [Note("The boiler is <i>here.", room="cellar"), Note("A cat.", "cat", room="kitchen")]
    palace_gym.Memory(notes, embedder="lexical").save(tmp_path / "home.db")
    jobs = {"kind": "inquiry", "count": 1, "questions": [{"text": QUESTION, "evidence": "cat"}]}
    scenario = palace_gym.Scenario(
        palace={"memory": str(tmp_path / "home.db")}, agents={"count": 1}, jobs=jobs
    )
    steps = palace_gym.run(scenario, out=tmp_path / "run").metrics["steps"]
    told = visit(write_replay(Record(tmp_path / "run"))).evaluate(
        """(step) => ready.then(({ run }) => {
            run.goTo(step);
            return inspect(run, 0).map((part) => part.textContent).join(" ");
        })""",
        steps - 2,
    )
    assert QUESTION in told
    assert "The boiler is <i>here. (main/cellar/~1" in told
    assert "It reaches main/kitchen/~1" in told
