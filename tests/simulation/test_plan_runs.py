"""`palace run --plan`."""

import pytest

SCENARIO = "palace: {grid: ['...', '.@.', '...']}\nagents: {start: ['0,0', '2,0'], goals: ['2,0', '0,0']}\n"
AROUND = [
    "(0,0),(2,0),",
    "(1,0),(2,1),",
    "(2,0),(2,2),",
    "(2,0),(1,2),",
    "(2,0),(0,2),",
    "(2,0),(0,1),",
    "(2,0),(0,0),",
]
HEAD_ON = ["(0,0),(2,0),", "(1,0),(1,0),", "(2,0),(0,0),"]


def text_of(steps):
    return "".join(f"{step}:{cells}\n" for step, cells in enumerate(steps))


@pytest.fixture
def run_plan(tmp_path, palace):
    def run(content, *flags):
        (tmp_path / "ring.yaml").write_text(SCENARIO)
        (tmp_path / "plan.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
        return palace("run", tmp_path / "ring.yaml", "--plan", tmp_path / "plan.txt", "--json", *flags)

    return run


def test_a_sound_plan_gets_metrics_a_referee_and_a_replay(run_plan, tmp_path, palace):
    metrics = run_plan(text_of(AROUND), "--out", tmp_path / "run").json
    assert [metrics[key] for key in ("solved", "sum_of_costs", "makespan", "shield_interventions")] == [
        True,
        8,
        6,
        0,
    ]
    (tmp_path / "plan.txt").unlink()
    assert palace("verify", tmp_path / "run").code == palace("replay", tmp_path / "run").code == 0
    assert palace("export", tmp_path / "run", "--format", "mapf").out == text_of(AROUND)


def test_a_colliding_plan_is_held_or_else_counted(run_plan, tmp_path, palace):
    held = run_plan(text_of(HEAD_ON), "--steps", 20).json
    assert (held["solved"], held["violations"]) == (False, 0) and held["shield_interventions"] > 0
    watched = run_plan(text_of(HEAD_ON), "--set", "shield.mode=monitor", "--out", tmp_path / "run").json
    assert (watched["solved"], watched["violations"]) == (True, 1)
    assert "INV-ROUTE-001 at step 0: agent_0, agent_1 are in 1,0" in palace("verify", tmp_path / "run").out


def test_an_agent_that_was_delayed_goes_on_along_its_path(run_plan):
    closed = "faults={id: DOOR-CLOSE, intensity: 1, start: 0, end: 5, at: ['2,2']}"
    metrics = run_plan(text_of(AROUND), "--set", closed).json
    assert (metrics["solved"], metrics["makespan"]) == (True, 10)


@pytest.mark.parametrize(
    "saved",
    [
        text_of(AROUND).replace("\n", "\r\n").encode("utf-16"),
        "\ufeff" + text_of(AROUND).replace(",", ", ").replace(", \n", "\n\n"),
        "agents=2\nmap_file=ring.map\nstarts=(0,0),(2,0),\nsolution=\n" + text_of(AROUND),
    ],
    ids=["utf-16", "spaced", "with a solver's header"],
)
def test_plans_as_people_save_them_read_alike(saved, run_plan):
    assert run_plan(saved).json["decision_hash"] == run_plan(text_of(AROUND)).json["decision_hash"]


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("", (), "the plan has no steps"),
        ("0:(0,0),(2,0),\n1:(1,0),(2", (), "line 2: this is no step"),
        ("0:(0,0),(2,0),\n2:(1,0),(2,1),", (), "line 2: step 1 comes here"),
        ("0:(0,0),(2,0),\n1:(1,0),", (), "line 2: this step has 1 agents"),
        ("0:(0,0),(2,0),\n1:(1,0),(1,1),", (), "line 2, agent_1: '1,1' is in a wall"),
        ("0:(0,0),(2,0),\n1:(3,0),(2,1),", (), "line 2, agent_0: '3,0' is in a wall or off"),
        ("0:(0,0),(2,2),", (), "starts agent_1 at 2,2, and the scenario at 2,0"),
        (text_of(AROUND), ("--agents", 1), "the plan is for 2 agents"),
        (text_of(AROUND), ("--method", "kernel_pibt"), "Leave out --method or --plan"),
    ],
)
def test_a_bad_plan_is_refused_with_its_place(content, flags, message, run_plan):
    outcome = run_plan(content, *flags)
    assert outcome.code == 2 and message in outcome.err


def test_an_exported_lifelong_run_comes_out_the_same(tmp_path, palace):
    floor, plan = tmp_path / "floor.map", tmp_path / "plan.txt"
    floor.write_text("type octile\nheight 4\nwidth 6\nmap\n......\n.@..@.\n......\n......\n")
    first = palace(
        "run", floor, "--agents", 5, "--steps", 40, "--seed", 3, "--out", tmp_path / "run", "--json"
    ).json
    palace("export", tmp_path / "run", "--format", "mapf", "--out", plan)
    again = palace("run", floor, "--plan", plan, "--seed", 3, "--json").json
    assert first["jobs_completed"] > 20
    assert all(again[key] == first[key] for key in ("agents", "steps", "jobs_completed", "decision_hash"))
    other_seed = palace("run", floor, "--plan", plan, "--json")
    assert other_seed.json["decision_hash"] == first["decision_hash"]
    assert "start where the plan has them" in other_seed.err
