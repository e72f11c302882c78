import palace_gym
from palace_gym.record.reader import Record
from palace_gym.report import exports


def test_a_job_keeps_its_stops_and_dwells_through_the_job_log(tmp_path):
    keys = {"palace": {"grid": ["....."]}, "agents": {"count": 1, "start": ["0,0"]}, "steps": 60}
    listed = [
        {"stops": ["1,0", "4,0", "2,0"], "pickup_dwell": 2, "dropoff_dwell": 3, "duration": 4},
        {"at": "3,0", "released": 5},
    ]
    first = palace_gym.run(palace_gym.Scenario(jobs={"list": listed}, **keys), out=tmp_path / "run")
    (tmp_path / "jobs.csv").write_text("".join(exports.jobs(Record(first.folder))))
    again = palace_gym.run(palace_gym.Scenario(jobs={"file": str(tmp_path / "jobs.csv")}, **keys))
    assert first.metrics["jobs_completed"] == 2
    assert again.metrics["decision_hash"] == first.metrics["decision_hash"]
