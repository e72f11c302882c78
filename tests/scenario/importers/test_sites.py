"""Each reader finds the right values."""

import math
import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from palace_gym import InputError, load_scenario
from palace_gym.scenario.importers.sites.reading import Choices, read_site
from palace_gym.scenario.importers.sites.site import Block, Lift
from palace_gym.scenario.importers.sites.writing.scenario_text import ScenarioText
from tests.scenario.importers import samples


def lanes_of(site):
    return {
        f"{lane.source}{'>' if lane.one_way else '-'}{lane.target}": lane.length and round(lane.length, 2)
        for lane in site.lanes
    }


# Places, lanes, one-way lanes, metres, chargers, lifts, parking places, lanes with doors, blocks.
PUBLIC = [
    ("rmf/office.building.yaml", None, (29, 30, 0, 68.58, 2, 0, 3, 2, 0)),
    ("rmf/clinic.building.yaml", 0, (91, 92, 0, 449.78, 2, 2, 17, 13, 0)),
    ("rmf/clinic.building.yaml", 1, (76, 77, 0, 393.61, 2, 2, 15, 8, 0)),
    ("rmf/campus.building.yaml", None, (145, 154, 127, 1783.27, 3, 0)),
    ("rmf/turtlebot3_nav_graph_0.yaml", None, (18, 26, 0, 27.05, 3, 0)),
    ("lif/example.lif.json", None, (2, 1, 0, 1414.21, 0, 0)),
    ("lif/vdma_example_10_7.json", None, (5, 6, 6, 44.74, 0, 0)),
    ("lif/vdma_example_10_11.json", None, (5, 4, 0, 35.00, 1, 0)),
    ("lif/vdma_example_10_13.json", None, (2, 1, 0, 5.00, 1, 0)),
    ("lif/vdma_example_10_14.json", None, (4, 3, 1, 15.08, 0, 0)),
    ("lif/vdma_example_10_16.json", None, (4, 3, 1, 6.00, 0, 0)),
    ("opentcs/Demo-01.xml", None, (59, 75, 75, 514.56, 4, 0, 5, 1, 2)),
    ("nav2/aws_graph.geojson", None, (40, 58, 33, 142.34, 0, 0)),
    ("nav2/depot_graph.geojson", None, (34, 39, 0, 130.05, 0, 0)),
    ("nav2/sample_graph.geojson", None, (9, 12, 0, 12.00, 0, 0)),
]


@pytest.mark.parametrize(("name", "graph", "right"), PUBLIC)
def test_public_floors_have_their_right_values(data, name, graph, right):
    counts = read_site(data / "floors" / name, Choices(graph=graph)).counts()
    assert tuple(counts.values())[: len(right)] == right


def test_the_depots_routes_lie_on_its_free_pixels(data):
    site = read_site(data / "floors/nav2/depot.yaml", Choices(cell=0.05))
    assert site.counts()["places"] == 179_481
    routes = read_site(data / "floors/nav2/depot_graph.geojson")
    for lane in routes.lanes:
        a, b = routes.places[lane.source], routes.places[lane.target]
        for share in (part / 200 for part in range(201)):
            x, y = a.x + share * (b.x - a.x), a.y + share * (b.y - a.y)
            assert site.grid.rows[-1 - int(y / 0.05)][int(x / 0.05)] == "."


def test_a_buildings_levels_are_scaled_and_aligned_by_their_fiducials(folder):
    site = read_site(folder / "site.building.yaml")
    assert lanes_of(site) == {
        "dock-store": 10,
        "store-L1_2": 10,
        "store-bay": 5,
        "bay>dock": 11.18,
        "L2_0-ward": 10,
    }
    ward = site.places["ward"]
    assert (ward.x, ward.y, ward.level) == (pytest.approx(20), pytest.approx(-10), "L2")
    assert site.lifts == [Lift("A", ["L1_2", "L2_0"], 16)]
    assert site.blocks == [Block("corner", ["store", "bay"])]
    assert [(lane.speed, lane.door) for lane in site.lanes[:2]] == [(0.25, None), (None, "fire door")]
    assert [site.tagged(tag) for tag in ("charger", "parking", "pickup", "bed")] == [
        ["dock"],
        ["bay"],
        ["store"],
        ["ward"],
    ]
    assert "Lifts that no lane reaches: B." in site.left_out


def test_a_fleet_takes_the_graph_that_has_its_chargers(folder):
    (folder / "fleet.yaml").write_text(samples.FLEET.replace("charger: bay", "charger: other fleet"))
    site = read_site(folder / "site.building.yaml", fleet=folder / "fleet.yaml")
    assert site.tagged("charger") == ["dock", "other fleet"]
    assert lanes_of(site) == {"other fleet-dock": 5}
    with pytest.raises(InputError, match=r"line 10, rmf_fleet.robots.cart_1.charger: unknown place.*--graph"):
        read_site(folder / "site.building.yaml", Choices(graph=0), folder / "fleet.yaml")


def test_a_fleets_battery_follows_from_its_draw(folder):
    fleet = read_site(folder / "site.building.yaml", fleet=folder / "fleet.yaml").fleet
    assert (fleet.speed, fleet.spacing, round(fleet.turn, 3)) == (0.5, 1, 2)
    # 120 Wh at 10.95 W + 0.2 × 50 kg × 9.81 × 0.5 m/s = 60 W last two hours.
    assert fleet.battery.metres(0.5) == pytest.approx(3600)
    assert fleet.battery.charge == 7200


def test_a_building_without_a_measurement_asks_for_a_scale(folder):
    building = samples.building()
    del building["levels"]["L1"]["measurements"]
    (folder / "a.yaml").write_text(yaml.safe_dump(building))
    with pytest.raises(InputError, match=r"levels.L1: .*--scale"):
        read_site(folder / "a.yaml")
    assert lanes_of(read_site(folder / "a.yaml", Choices(scale=0.2)))["L2_0-ward"] == 20


def test_a_nav_graphs_lift_joins_its_levels_in_order(folder):
    site = read_site(folder / "nav.yaml")
    assert site.lifts[0].stops == ["L1_0", "L2_0", "L10_0"]
    assert {(lane.length, lane.one_way, lane.door) for lane in site.lanes} == {(5, False, "gate")}


def test_a_lif_curve_sets_the_length_and_a_vehicle_keeps_to_its_edges(folder):
    ring = {"a>b": 10, "b>c": round(5 * math.pi, 2), "c>a": 10}
    site = read_site(folder / "layout.json")
    assert lanes_of(site) == ring | {"c-d": 4}
    assert (site.tagged("pickup"), site.tagged("dropoff"), site.tagged("press")) == (["a", "c"], ["c"], ["c"])
    assert lanes_of(read_site(folder / "layout.json", Choices(vehicle="fork"))) == ring


def test_an_opentcs_path_runs_where_it_has_a_speed(folder):
    site = read_site(folder / "plant.xml")
    assert lanes_of(site) == {"P1-P2": 5, "P2>P3": 8, "P3>P1": 10}
    assert [(lane.speed, lane.door) for lane in site.lanes] == [(0.5, None), (0.9, "Gate"), (0.9, None)]
    assert (site.places["P1"].tags, site.tagged("pickup")) == (["parking", "charger", "Socket"], ["P2", "P3"])
    assert site.blocks == [Block("Aisle", ["P1", "P2"], same_direction=True)]
    assert (site.fleet.speed, site.fleet.spacing) == (0.8, 2)


def test_a_route_graph_is_measured_between_its_points(folder):
    site = read_site(folder / "routes.geojson")
    assert lanes_of(site) == {"0-1": 5, "1-2": 6}
    assert '{from: "1", to: "2", length: 6, speed: 0.4}' in ScenarioText(site, "", 0.8, None, None).text()


def test_a_maps_cells_are_counted_from_its_lower_left_and_wholly_free(folder):
    assert read_site(folder / "map.yaml").grid.rows == ["..@", "..."]
    with Image.open(folder / "map.pgm") as image:
        image.point(lambda value: 255 - value).convert("RGB").save(folder / "map.png")
    (folder / "map.yaml").write_text(samples.ROS_MAP.replace("pgm", "png").replace("negate: 0", "negate: 1"))
    assert read_site(folder / "map.yaml").grid.rows == ["..@", "..."]


def test_streets_have_their_shortest_length_in_a_scenario_too(folder):
    drawing = load_scenario(folder / "streets.graphml").palace.drawing
    [edge] = drawing.edges
    assert (edge.length, edge.one_way, edge.lanes, edge.speed) == (60, False, 1, pytest.approx(2.2352))
    assert drawing.nodes[1].x - drawing.nodes[0].x == pytest.approx(55.8, abs=0.05)


def test_a_yed_drawing_is_read_as_it_is_seen(folder):
    site = read_site(folder / "drawing.graphml")
    assert list(lanes_of(site)) == ["Lobby>Hall", "Hall>Hall_2", "Hall_2-Lobby", "Hall_2-Bench"]
    nodes = load_scenario(folder / "drawing.graphml").palace.drawing.nodes
    assert [(node.id, node.x, node.zone) for node in nodes[::3]] == [
        ("Lobby", 15, None),
        ("Bench", 315, "Lab"),
    ]
    (folder / "drawing.graphml").write_text(samples.yed(group="de"))
    with pytest.raises(
        InputError, match=r"line \d+, <edge>: it ends at the group 'Lab', which has 2 members"
    ):
        read_site(folder / "drawing.graphml")


DAMAGE = [
    (
        "site.building.yaml",
        "- - 6\n",
        "- - 66\n",
        r"line \d+, levels.L1.lanes\[4\]\[0\]: there is no vertex 66",
    ),
    ("site.building.yaml", "[200, 0, 0, '']", "[2oo, 0, 0, '']", r"line \d+, .*vertices\[2\]\[0\]: .* '2oo'"),
    ("site.building.yaml", "name: clinic", "coordinate_system: web_mercator", r"line \d+, .*web_mercator"),
    ("site.building.yaml", "fiducials:", "marks:", r"line \d+, levels.L2: this level shares 0 fiducials"),
    ("layout.json", '"endNodeId": "b"', '"endNodeId": "B"', r"edges\[0\].endNodeId: .* Did you mean 'b'"),
    ("layout.json", '"x": 10,', '"x": 10', r"line \d+: this is not valid JSON"),
    ("plant.xml", 'length="8000"', 'length="8,000"', r"line 8, <path>, length: .* '8,000'"),
    ("plant.xml", "</block>", "", r"line \d+: this is not well-formed XML"),
    ("plant.xml", "<model ", '<!DOCTYPE model [<!ENTITY a "b">]><model ', "line 2: it uses XML entities"),
    ("plant.xml", "model", "robot", "line 2, <robot>: this is no floor"),
    ("routes.geojson", '"startid"', '"from"', r"features\[3\].properties: 'startid' is missing"),
    ("map.yaml", "map.pgm", "nav.yaml", "line 1, image: cannot read"),
    ("map.yaml", "0.196", "0.001", "no two neighbouring cells"),
    ("streets.graphml", "90.0", "far", r"line 9, <edge>, length: .* 'far'"),
    ("nav.yaml", "levels:", "floors:", "this is no floor that can be imported. Give an Open-RMF"),
]


@pytest.mark.parametrize(("name", "whole", "damaged", "message"), DAMAGE)
def test_damage_is_named_by_its_place(folder, name, whole, damaged, message):
    assert whole in samples.FILES[name]
    (folder / name).write_text(samples.FILES[name].replace(whole, damaged))
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_site(folder / name)


@settings(max_examples=400)
@given(st.sampled_from([*samples.FILES, "fleet.yaml"]), st.data())
def test_no_damage_crashes_or_shows_the_password(folder, name, data):
    whole = (folder / name).read_text()
    words = re.split(r"([\w.-]+)", whole)
    scraps = [
        "",
        "0",
        "-1",
        "1e400",
        "1e-320",
        "nan",
        "99999999999",
        "[]",
        "{}",
        "[[1]]",
        "null",
        "true",
        "*x",
        "é",
    ]
    for _ in range(data.draw(st.integers(1, 2))):
        words[data.draw(st.integers(0, len(words) - 1))] = data.draw(st.sampled_from(scraps))
    (folder / name).write_text("".join(words))
    files = ("site.building.yaml", folder / name) if name == "fleet.yaml" else (name, None)
    try:
        written = ScenarioText(read_site(folder / files[0], fleet=files[1]), name, None, None, None).text()
    except InputError as error:
        written = str(error)
        assert str(folder) in written or written.startswith("--")
    finally:
        (folder / name).write_text(whole)
    assert "hunter2" not in written
