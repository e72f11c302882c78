"""Small sites whose times are worked out by hand."""

import pytest

import palace_gym
from palace_gym import InputError, Scenario
from tests.floors import floor

METHODS = ["kernel_whca", "kernel_pibt", "ripple_effect"]
SHARES = [f"share_{name}" for name in ("loaded", "empty", "dwelling", "blocked", "charging", "idle")]


def run(method="kernel_pibt", **keys):
    metrics = palace_gym.run(Scenario(**keys), method).metrics
    assert sum(metrics[share] for share in SHARES) == pytest.approx(1)
    assert metrics["violations"] == metrics["agents_stranded"] == 0
    return metrics


def lane(length, **keys):
    return {
        "nodes": [{"id": "a"}, {"id": "b"}],
        "edges": [{"from": "a", "to": "b", "length": length, **keys}],
    }


def one(**job):
    return {"list": [job]}


def two_floors(ride=20, lobby=1, capacity=1):
    rooms = {"ward": {"capacity": 8}, "store": {"capacity": 8}}
    palace = floor("store-down ward-up", down={"capacity": lobby}, up={"capacity": lobby}, **rooms)
    return palace | {"lifts": [{"id": "A", "stops": ["down", "up"], "ride": ride, "capacity": capacity}]}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("seconds", "spacing"), [(1, 1.5), (1, 2), (1, 1.3), (1, 20), (2, 1.5), (0.5, 0.7)])
def test_nine_metres_at_half_a_metre_a_second_with_two_dwells(method, seconds, spacing):
    metrics = run(
        method,
        step_seconds=seconds,
        motion={"speed": 0.5, "spacing": spacing},
        palace=lane(9),
        agents={"start": ["a"]},
        jobs=one(at="a", to="b", pickup_dwell="4s", dropoff_dwell="10s"),
    )
    assert metrics["steps"] * seconds == metrics["service_time_mean"] * seconds == 4 + 18 + 10
    assert metrics["share_dwelling"] == 14 / 32 and metrics["share_loaded"] == 18 / 32
    assert (metrics["metres_loaded"], metrics["metres_empty"]) == (pytest.approx(9), 0)


def test_a_lane_holds_as_many_robots_whatever_a_step_is():
    sizes = {
        len(Scenario(step_seconds=seconds, motion={"speed": 0.5, "spacing": 1.5}, palace=lane(9)).palace)
        for seconds in (0.5, 1, 2)
    }
    assert sizes == {7}


def test_a_limit_and_a_slow_role_each_take_longer():
    def steps(role_speed=None, **edge):
        policy = {"roles": {"cart": {"actions": ["move", "carry"], "speed": role_speed}}}
        keys = {"palace": lane(12, **edge), "agents": {"start": ["a"]}, "jobs": one(at="a", to="b")}
        return run(step_seconds=1, policy=policy, **keys)["steps"]

    assert [steps(), steps(speed=0.5), steps(0.25), steps(2), steps(2, speed=1.5)] == [12, 24, 48, 6, 8]


def test_the_quicker_way_is_taken_and_not_the_one_of_fewer_moves():
    palace = floor("a-c c-d d-b")
    palace["edges"].append({"from": "a", "to": "b", "length": 1, "speed": 0.1})
    assert run(palace=palace, agents={"start": ["a"]}, jobs=one(at="a", to="b"))["steps"] == 3


def test_a_place_adds_its_dwell_at_each_stop_in_order():
    palace = floor("a-b b-c c-d", b={"dwell": 3}, d={"dwell": 100})
    job = one(stops=["b", "c", "a", "b"], pickup_dwell=1, dropoff_dwell=2)
    metrics = run(palace=palace, agents={"start": ["a"]}, jobs=job)
    assert metrics["steps"] == 1 + (3 + 1) + 1 + 2 + 2 + 2 + 1 + (3 + 2)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("start", "goal", "steps"), [("0,0", "2,0", 2), ("0,0", "2,1", 4), ("2,0", "0,0", 4)]
)
def test_on_a_grid_a_quarter_turn_takes_a_step_and_agents_start_facing_east(method, start, goal, steps):
    keys = {"palace": {"grid": ["...", "@@."]}, "agents": {"start": [start], "goals": [goal]}}
    assert run(method, motion={"turning": True}, **keys)["steps"] == steps


@pytest.mark.parametrize(("x", "y", "turns"), [(2, 0.99, 0), (2, 1, 1), (1, 1, 1), (0.9, -1, 2), (0.5, 0, 2)])
def test_on_a_graph_a_bend_under_45_degrees_is_free(x, y, turns):
    palace = floor("a-b b-c", a={"x": 0, "y": 0}, b={"x": 1, "y": 0}, c={"x": x, "y": y})
    keys = {"palace": palace, "agents": {"start": ["a"]}, "jobs": one(at="a", to="c")}
    assert run(motion={"turning": True}, **keys)["steps"] == 2 + turns
    assert run(motion={"turning": True, "turn": 3}, **keys)["steps"] == 2 + 3 * turns


@pytest.mark.parametrize(("at", "to", "wait"), [("store", "ward", 0), ("ward", "store", 20)])
def test_an_empty_cabin_has_to_come(at, to, wait):
    metrics = run(palace=two_floors(), agents={"start": [at]}, jobs=one(at=at, to=to))
    assert (metrics["steps"], metrics["lift_wait_mean"]) == (1 + wait + 20 + 1, wait)


@pytest.mark.parametrize("agents", [1, 3, 6])
def test_one_lift_caps_the_throughput_whatever_the_fleet(agents):
    jobs = {"kind": "deliver", "at": ["store"], "to": ["ward"]}
    keys = {"agents": {"count": agents, "start": "store"}, "jobs": jobs, "steps": 1_200}
    done = run(palace=two_floors(lobby=3), **keys)["jobs_completed"]
    assert 1_200 / 80 - 1 <= done <= 1_200 / 40  # two rides a job, and at worst an empty one before each


def test_a_cabin_for_two_takes_two_at_once():
    def steps(capacity):
        jobs = {"list": [{"at": "store", "to": "ward"}] * 2}
        palace = two_floors(lobby=2, capacity=capacity)
        return run(palace=palace, agents={"start": ["store", "store"]}, jobs=jobs)["steps"]

    assert (steps(2), steps(1)) == (22, 62)


@pytest.mark.parametrize("method", METHODS)
def test_a_battery_cycle(method):
    """Four trips of 2 leave 2 of 10 moves, under the threshold. 1 more, and 9 take 27 steps to fill."""
    palace = floor("a-m m-b a-bay", bay={"tags": "charger"})
    jobs = {
        "list": [{"at": at, "to": to, "deadline": 500 + n} for n, (at, to) in enumerate(["ab", "ba"] * 3)]
    }
    for number, job in enumerate(jobs["list"]):
        job["released"] = 2 * number
    battery = {"range": 10, "charge": 30, "threshold": 0.3}
    metrics = run(method, palace=palace, agents={"start": ["a"]}, jobs=jobs, battery=battery)
    assert metrics["steps"] == 8 + 1 + 27 + 1 + 4
    assert metrics["share_charging"] == 27 / 41 and (metrics["moves_loaded"], metrics["moves_empty"]) == (
        12,
        2,
    )


def test_a_carrier_whose_token_has_expired_gives_its_job_to_one_who_can_do_it():
    palace = floor("a-b b-c c-d d-vault far-a", vault={"requires": "key"}, a={"capacity": 2})
    roles = {
        "guest": {"actions": ["move", "carry"], "tokens": [{"type": "key", "end": 2}]},
        "staff": {"actions": ["move", "carry"], "tokens": ["key"]},
    }
    palace["nodes"] += [{"id": "side"}]
    palace["edges"] += [{"from": "c", "to": "side"}]
    agents = {"start": ["a", "far"], "roles": {"guest": 1, "staff": 1}}
    metrics = run(palace=palace, policy={"roles": roles}, agents=agents, jobs=one(at="a", to="vault"))
    assert metrics["jobs_completed"] == 1 and metrics["steps"] < 25


def test_more_places_than_there_are_bits_can_close():
    rooms = [f"r{number}" for number in range(70)]
    palace = floor(" ".join(f"r{n}-r{n + 1} r{n}-s{n} s{n}-s{n + 1}" for n in range(70)))
    closed = {"id": "DOOR-CLOSE", "intensity": 1, "start": 0, "end": 1_000, "at": rooms[1:]}
    metrics = run(palace=palace, agents={"start": ["r0"]}, jobs=one(at="r0", to="s70"), faults=[closed])
    assert metrics["steps"] == 71 and metrics["faults_struck"] == {"INJ-DOOR-CLOSE-001": 69}


CHARGER = floor("a-b b-c c-d", a={"tags": "charger"})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"battery": {"range": 5, "charge": 9}, "jobs": one(at="b", to="d")}, "lasts 5 moves.*takes 6"),
        ({"battery": {"range": 5, "charge": 9}, "jobs": {"kind": "deliver"}}, "lasts 5 moves.*takes"),
        ({"battery": {"range": 5, "charge": 9}}, "lasts 5 moves.*'d'.*takes 6"),
        ({"battery": {"range": 50, "charge": 9}, "palace": floor("a-b")}, "no charger.*tags"),
        ({"palace": CHARGER | {"lifts": [{"id": "A", "stops": ["a"], "ride": 3}]}}, "two stops"),
        ({"palace": CHARGER | {"lifts": [{"id": "A", "stops": ["a", "b"], "ride": 3}]}}, "already joined"),
        ({"palace": CHARGER | {"lifts": [{"id": "A", "stops": ["a", "x"], "ride": 3}]}}, "unknown node"),
        ({"palace": CHARGER | {"blocks": [{"id": "B", "places": ["a", "x"]}]}}, "blocks.*unknown"),
        (
            {
                "palace": CHARGER | {"blocks": [{"id": "B", "places": ["a", "b"]}]},
                "agents": {"start": ["a", "b"]},
            },
            "block 'B'",
        ),
        ({"motion": {"turning": True}}, "no position"),
        ({"jobs": {"kind": "deliver", "pickup_dwell": "5s"}}, "step_seconds"),
        ({"jobs": {"pickup_dwell": 5}}, "picks nothing up"),
        ({"jobs": one(stops=["a", "b"], at="c")}, "takes the place of"),
        ({"palace": lane(3, steps=9)}, "no room for"),
    ],
)
def test_an_impossible_site_is_refused_with_the_fix(keys, message):
    with pytest.raises(InputError, match=message):
        Scenario(**{"palace": CHARGER, "agents": {"start": ["a"]}} | keys)


def test_a_grids_cells_are_as_wide_as_the_spacing():
    keys = {"palace": {"grid": ["....."]}, "agents": {"start": ["0,0"], "goals": ["4,0"]}}
    metrics = run(step_seconds=1, motion={"speed": 0.2, "spacing": 0.5}, **keys)
    assert (metrics["steps"], metrics["metres_loaded"]) == (10, 2)


def test_halving_the_step_hardly_changes_the_jobs_an_hour():
    corners = {"a": (0, 0), "b": (23, 0), "c": (23, 14.4), "d": (0, 17)}
    nodes = [{"id": id, "x": x, "y": y, "dwell": "21s", "tags": "charger"} for id, (x, y) in corners.items()]
    lengths = {"ab": 23, "bc": 14.4, "cd": 23.2, "da": 17}
    edges = [{"from": a, "to": b, "length": metres, "one_way": True} for (a, b), metres in lengths.items()]
    keys = {
        "palace": {"nodes": nodes, "edges": edges},
        "motion": {"speed": 0.7, "spacing": 1.5, "turning": True, "turn": "2s"},
        "battery": {"range": 600, "charge": "10min"},
        "agents": {"count": 2},
        "jobs": {"kind": "deliver", "at": ["a"], "to": ["c"]},
    }
    coarse, fine = (run(step_seconds=seconds, steps="3h", **keys)["jobs_completed"] for seconds in (2, 1))
    assert coarse > 50 and fine == pytest.approx(coarse, rel=0.05)
