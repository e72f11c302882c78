import json

import pytest

import palace_gym
from tests.scenario.importers import samples

pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.parametrize("name", samples.FILES)
def test_the_scenario_runs_as_it_is(palace, name):
    printed = palace("import", name, "--out", "site/a.yaml", "--json")
    assert printed.code == 0, printed.err
    assert printed.json["places"] > 1
    assert palace_gym.run("site/a.yaml", "kernel_pibt", steps=600).metrics["jobs_completed"] > 2


def test_a_trip_takes_what_the_files_say(palace, tmp_path):
    (tmp_path / "log.csv").write_text("released,at,to\n0,shelf,bed\n")  # by the stations' names
    flags = ["--fleet", "fleet.yaml", "--jobs", "log.csv", "--step-seconds", 1, "--out", "site/a.yaml"]
    assert palace("import", "site.building.yaml", *flags).code == 0
    scenario = palace_gym.load_scenario("site/a.yaml", overrides={"agents.start": ["store"]})
    metrics = palace_gym.run(scenario, "kernel_pibt").metrics
    # Loading, 10 m at 0.5 m/s, a ride of 6 m, 10 m more, unloading.
    assert metrics["service_time_mean"] == 15 + 20 + 16 + 20 + 15
    assert metrics["metres_loaded"] == pytest.approx(20)
    assert (scenario.spec.battery.range, scenario.spec.battery.charge) == (3586, 7200)


@pytest.mark.parametrize("flags", [[], ["--step-seconds", 0.25]])
def test_a_maps_cell_is_crossed_at_the_robots_speed(palace, flags):
    assert palace("import", "map.yaml", "--speed", 0.5, *flags, "--out", "a.yaml").code == 0
    trip = {"agents": {"start": ["0,1"]}, "jobs": {"list": [{"at": "0,1", "to": "2,1"}]}}
    metrics = palace_gym.run("a.yaml", "kernel_pibt", overrides=trip).metrics
    assert metrics["service_minutes_mean"] * 60 == pytest.approx(2)
    assert metrics["metres_loaded"] == pytest.approx(1)


@pytest.mark.parametrize("password", ["hunter2", "*hunter2", "!hunter2", '"hunter2', "[hunter2", "@hunter2"])
def test_the_password_is_in_nothing_that_is_written(palace, tmp_path, password):
    (tmp_path / "fleet.yaml").write_text(samples.FLEET.replace("hunter2", password))
    commands = [
        ["import", "site.building.yaml", "--fleet", "fleet.yaml", "--out", "out/a.yaml", "--json"],
        ["import", "fleet.yaml", "--out", "out/b.yaml"],
    ]
    written = [str(palace(*command)) for command in commands]
    written += [path.read_text() for path in tmp_path.glob("out/*")]
    assert "hunter2" not in "".join(written)


def test_a_floor_with_no_way_back_says_so_and_has_one_delivery(palace, tmp_path):
    (tmp_path / "a.geojson").write_text(json.dumps(samples.route_graph([(0, 1), (1, 2)])))
    printed = palace("import", "a.geojson", "--out", "a.yaml")
    assert "no lasting work: its lanes are all one-way, and lead to 2 with no way back" in printed.err
    assert palace_gym.run("a.yaml").metrics["jobs_completed"] == 1


def test_names_stay_text_in_the_scenario(palace, tmp_path):
    names = ["no", "a: b\n#c", "007", "\u2028ü, ]"]
    text = json.dumps(samples.lif())
    for old, new in zip("abcd", names, strict=True):
        text = text.replace(f'"{old}"', json.dumps(new))
    (tmp_path / "a.json").write_text(text)
    assert palace("import", "a.json", "--vehicle", "fork", "--out", "a.yaml").code == 0
    assert palace_gym.load_scenario("a.yaml").palace.ids[:3] == names[:3]


def test_neither_an_input_nor_an_edited_scenario_is_replaced(palace, tmp_path):
    assert "one of the files to be read" in palace("import", "nav.yaml", "--out", "nav.yaml", "--force").err
    assert [palace("import", "nav.yaml", "--out", "a.yaml").code for _ in range(2)] == [0, 0]
    (tmp_path / "a.yaml").write_text("# mine")
    assert "--force" in palace("import", "nav.yaml", "--out", "a.yaml").err
    assert (tmp_path / "a.yaml").read_text() == "# mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["plant.xml", "--graph", 1], "--graph: it means nothing for this openTCS plant model"),
        (["site.building.yaml", "--graph", 4], "Choose from: 0, 1."),
        (["layout.json", "--vehicle", "tugg"], "Did you mean 'tug'?"),
        (["map.pgm"], "Give the map's YAML file"),
        (["map.yaml", "--cell", "nan"], "--cell nan: it must be over 0"),
        (["drawing.graphml", "--speed", 1], "has no lengths"),
        (["nav.yaml", "--fleet", "nav.yaml"], "it has no `rmf_fleet`"),
    ],
)
def test_a_flag_that_cannot_be_followed_is_refused(palace, arguments, message):
    printed = palace("import", *arguments, "--out", "a.yaml")
    assert printed.code == 2
    assert message in printed.err
