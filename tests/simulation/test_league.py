"""League of Robot Runners problems and outputs, against the League's rules as they are restated here."""

import json
import random
import zipfile

import pytest

import palace_gym
from palace_gym import InputError, load_scenario
from palace_gym.record.reader import Record
from palace_gym.report.league_export import league_output
from palace_gym.simulation.replay import replay

ROWS = ["......", ".@..@.", "......", "..@..."]
FREE = [y * 6 + x for y, row in enumerate(ROWS) for x, cell in enumerate(row) if cell == "."]
OF_2024 = {"version": "2024 LoRR", "taskAssignmentStrategy": None, "numTasksReveal": 1.5}
TURNING = {"motion.turning": True}


def problem(folder, tasks=((2,), (8,), (9,)), **changes):
    keys = {"mapFile": "a.map", "agentFile": "a.agents", "teamSize": 3, "taskFile": "a.tasks"}
    keys |= {"taskAssignmentStrategy": "roundrobin"} | changes
    (folder / "a.map").write_text("type octile\nheight 4\nwidth 6\nmap\n" + "\n".join(ROWS))
    (folder / "a.agents").write_text("4\n0\n11\n23\n14\n")
    lines = [",".join(map(str, task)) for task in tasks]
    (folder / "a.tasks").write_text("\n".join(["# a comment", str(len(tasks)), *lines]))
    (folder / "a.json").write_text(json.dumps({k: v for k, v in keys.items() if v is not None}))
    return folder / "a.json"


def exported(folder):
    return json.loads("".join(league_output(Record(folder))))


def locations(output):
    """Each agent's location after each step. Fails on an illegal action."""
    poses = [(row, column, 0) for row, column, _ in output["start"]]
    for actions in zip(*(path.split(",") for path in output["actualPaths"]), strict=True):
        before = [6 * row + column for row, column, _ in poses]
        for agent, action in enumerate(actions):
            row, column, way = poses[agent]
            down, right = [(0, 1), (1, 0), (0, -1), (-1, 0)][way] if action == "F" else (0, 0)
            poses[agent] = (row + down, column + right, (way + {"R": 1, "C": -1}.get(action, 0)) % 4)
        after = [6 * row + column for row, column, _ in poses]
        moves = {(old, new) for old, new in zip(before, after, strict=True) if old != new}
        assert set(after) <= set(FREE)
        assert len(set(after)) == len(after)
        assert not moves & {(new, old) for old, new in moves}
        yield after


def events_of_2023(output, goals, strategy, reveal):
    team, given = output["teamSize"], []
    queues, events, counts = [[] for _ in range(team)], [[] for _ in range(team)], [0] * team
    by_agent = [line for agent in range(team) for line in range(agent, len(goals), team)]

    def fill(time):
        for agent, queue in enumerate(queues):
            while len(queue) < reveal:
                line = len(given) if strategy == "greedy" else counts[agent] * team + agent
                if line >= len(goals) and strategy != "roundrobin":
                    break
                id = by_agent.index(line) if strategy == "roundrobin-fixed" else len(given)
                given.append(line)
                counts[agent] += 1
                queue.append((id, goals[line % len(goals)]))
                events[agent].append([id, time, "assigned"])

    fill(0)
    for time, places in enumerate(locations(output), 1):
        for agent, queue in enumerate(queues):
            if queue and queue[0][1] == places[agent]:
                events[agent].append([queue.pop(0)[0], time, "finished"])
        fill(time)
    return events


def events_of_2024(output, tasks, pool):
    changes = [
        dict(map(int, entry.split(":")) for entry in own.split(",")) for own in output["actualSchedule"]
    ]
    named, made, opened_by, events = [-1] * len(changes), dict.fromkeys(range(pool), 0), {}, []
    revealed = pool
    for time, places in enumerate(locations(output), 1):
        named = [own.get(time, id) for own, id in zip(changes, named, strict=True)]
        ids = [id for id in named if id != -1]
        assert len(set(ids)) == len(ids)
        assert set(ids) <= made.keys()
        assert all(named[agent] == id for id, agent in opened_by.items())
        for agent, id in enumerate(named):
            if id != -1 and tasks[id % len(tasks)][made[id]] == places[agent]:
                made[id] += 1
                opened_by[id] = agent
                events.append([time, agent, id, made[id]])
                if made[id] == len(tasks[id % len(tasks)]):
                    del made[id], opened_by[id]
        while len(made) < pool:
            made[revealed] = 0
            revealed += 1
    return events


def assert_executes_alike(path, output, result, folder):
    (folder / "output.json").write_text(json.dumps(output))
    again = palace_gym.run(path, plan=folder / "output.json", out=folder / "again")
    assert again.metrics["jobs_completed"] == result.metrics["jobs_completed"] == output["numTaskFinished"]
    assert again.metrics["shield_interventions"] == 0
    assert exported(folder / "again") | {"plannerTimes": 0} == output | {"plannerTimes": 0}
    assert palace_gym.verify(result.folder).findings == palace_gym.verify(again.folder).findings == []


@pytest.mark.parametrize("reveal", [1, 3])
@pytest.mark.parametrize("strategy", ["roundrobin", "roundrobin-fixed", "greedy"])
def test_a_run_of_2023_scores_by_the_rules_of_the_league(tmp_path, strategy, reveal):
    goals = random.Random(reveal).choices(FREE[:6] + FREE[-2:], k=23)
    tasks = [(goal,) for goal in goals]
    path = problem(tmp_path, tasks, taskAssignmentStrategy=strategy, numTasksReveal=reveal)
    result = palace_gym.run(path, "kernel_pibt", steps=300, overrides=TURNING, out=tmp_path / "run")
    output = exported(tmp_path / "run")
    assert output["events"] == events_of_2023(output, goals, strategy, reveal)
    assert result.warnings == []
    if strategy == "roundrobin":
        assert output["numTaskFinished"] > len(goals)
    else:
        assert (output["numTaskFinished"], output["makespan"] < 300) == (len(goals), True)
    assert_executes_alike(path, output, result, tmp_path)


@pytest.mark.parametrize("method", ["kernel_pibt", "centralized_planner", "baseline_nearest"])
def test_a_run_of_2024_scores_by_the_rules_of_the_league(tmp_path, method):
    """Few places, so that agents stand on new tasks, and errands repeat a place."""
    rng = random.Random(0)
    tasks = [rng.choices([2, 3, 9, 15], k=rng.randint(1, 4)) for _ in range(17)]
    path = problem(tmp_path, tasks, **OF_2024)
    result = palace_gym.run(path, method, steps=250, out=tmp_path / "run")
    output = exported(tmp_path / "run")
    assert output["events"] == events_of_2024(output, tasks, pool=4)
    assert output["numTaskFinished"] > len(tasks)
    assert_executes_alike(path, output, result, tmp_path)
    assert replay(tmp_path / "again").difference is None


def test_a_late_agent_keeps_to_its_own_place_in_the_schedule(tmp_path):
    path = problem(tmp_path, [(2, 8), (15, 12), (9, 5)], **OF_2024)
    result = palace_gym.run(path, "kernel_pibt", steps=60, out=tmp_path / "run")
    (tmp_path / "output.json").write_text(json.dumps(exported(tmp_path / "run")))
    late = palace_gym.run(path, plan=tmp_path / "output.json", steps=400, faults=["AGENT-STALL:0.5"]).metrics
    assert late["faults_struck"]["INJ-AGENT-STALL-001"] > 0
    assert late["violations"] == 0
    assert late["jobs_completed"] >= 0.7 * result.metrics["jobs_completed"]


@pytest.mark.parametrize(
    ("year", "name", "archived", "score"),
    [(2023, "MR23-I-04", "MR23-I-04", 1741), (2024, "RANDOM-02", "MR24-RANDOM-02", 1260)],
)
def test_the_best_known_solutions_execute_and_export_as_archived(data, tmp_path, year, name, archived, score):
    plan = data / f"league-{year}" / "records" / f"{archived}.json.zip"
    result = palace_gym.run(
        data / f"league-{year}/random.domain/{name}.json", plan=plan, out=tmp_path / "run"
    )
    assert (result.metrics["jobs_completed"], result.metrics["shield_interventions"]) == (score, 0)
    assert palace_gym.verify(tmp_path / "run").findings == []
    with zipfile.ZipFile(plan) as archive:
        theirs = json.loads(archive.read(archive.namelist()[0]))
    assert exported(tmp_path / "run") | {"plannerTimes": 0} == theirs | {"plannerTimes": 0}


def test_without_turning_a_run_says_so_and_is_no_output(tmp_path):
    result = palace_gym.run(problem(tmp_path), steps=30, out=tmp_path / "run")
    assert "do not turn" in result.warnings[0]
    with pytest.raises(InputError, match=r"motion\.turning=true"):
        exported(tmp_path / "run")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"taskAssignmentStrategy": "nearest"}, "one of roundrobin, roundrobin_fixed, greedy"),
        ({"numTasksReveal": 1.5}, "whole number"),
        ({"version": "2024"}, '`version` is "2024"'),
        ({"version": "2024 LoRR"}, "`taskAssignmentStrategy` belongs to another dialect"),
        (OF_2024 | {"numTasksReveal": 0.2}, "whose product"),
        (OF_2024 | {"version": "2026 LoRR"}, "of 2026"),
        (OF_2024 | {"agentSize": 1}, "of 2026"),
        ({"tasks": [(2, 3)]}, "a.tasks, line 3: '2,3' is not one location"),
        (OF_2024 | {"tasks": [(2, 7)]}, "a.tasks, line 3: location 7 is in a wall"),
        ({"actualPaths": []}, "this as --plan"),
    ],
)
def test_a_problem_that_cannot_be_read_says_why(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        load_scenario(problem(tmp_path, **changes))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"actualPaths": ["F,C,F", "W,W,W", "W,W,W"]}, "at time 3, agent_0 is in a wall or off the map"),
        ({"actualPaths": ["F,X,F", "W,W,W", "W,W,W"]}, "agent_0: this is no path"),
        ({"actualPaths": ["F,F", "W,W,W", "W,W,W"]}, "agent_1: it has another length"),
        ({"actualPaths": None}, "actualPaths: it must have an entry for each agent"),
        ({"start": [[0, 1, "E"], [1, 5, "E"], [3, 5, "E"]]}, "the plan starts agent_0 at 1,0"),
        ({"start": [[0, 0, "S"], [1, 5, "E"], [3, 5, "E"]]}, "All face east"),
        ({"actualSchedule": ["1:0", "1:1", "1:2"]}, "an output of 2024"),
    ],
)
def test_an_output_that_does_not_fit_says_why(tmp_path, changes, message):
    output = {"start": [[0, 0, "E"], [1, 5, "E"], [3, 5, "E"]], "actualPaths": ["F,F,W", "W,W,W", "W,T,W"]}
    (tmp_path / "output.json").write_text(json.dumps(output | changes))
    with pytest.raises(InputError, match=message):
        palace_gym.run(problem(tmp_path), plan=tmp_path / "output.json")
