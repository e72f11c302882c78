import io

import networkx as nx
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import pdist

import palace_gym
from palace_gym.palace.graph import Palace
from palace_gym.record.reader import Record
from palace_gym.report.pictures.floor_picture import draw_floor
from palace_gym.report.pictures.floor_plan import WAYPOINT, FloorPlan
from palace_gym.report.pictures.positions import lay_out
from palace_gym.report.pictures.timeline import read_timeline

GRAPHS = {
    "one room": nx.empty_graph(1),
    "no edges": nx.empty_graph(5),
    "a pair": nx.path_graph(2),
    "a line": nx.path_graph(12),
    "a star": nx.star_graph(14),
    "a clique": nx.complete_graph(7),
    "islands": nx.disjoint_union_all([nx.cycle_graph(5), nx.path_graph(3), nx.empty_graph(1)]),
    "a lattice": nx.convert_node_labels_to_integers(nx.grid_2d_graph(6, 8)),
}


def floor_of(graph, **keys):
    nodes = [{"id": f"n{node}", "capacity": 1 + node % 4} | keys for node in graph]
    return Palace.from_dict(
        {"nodes": nodes, "edges": [{"from": f"n{a}", "to": f"n{b}"} for a, b in graph.edges]}
    )


def overlaps(plan):
    rooms = plan.shapes != WAYPOINT
    places, halves = plan.places[rooms], plan.halves[rooms]
    touches = (abs(places[:, None] - places) < halves[:, None] + halves - 1e-6).all(axis=2)
    return (touches.sum() - rooms.sum()) // 2


@pytest.mark.parametrize("name", GRAPHS)
def test_rooms_without_positions_do_not_overlap(name):
    palace = floor_of(GRAPHS[name])
    assert overlaps(FloorPlan(palace)) == 0
    assert len(Image.open(io.BytesIO(draw_floor(palace))).getcolors(2**24)) > 2


@pytest.mark.parametrize("name", ["lab", "palace-small"])
def test_the_built_in_floors_have_their_wings_and_no_overlap(name):
    plan = FloorPlan(palace_gym.load_scenario(name).palace)
    assert (overlaps(plan), len(plan.wings)) == (0, 4)


def test_rooms_that_all_claim_one_position_are_laid_out():
    assert overlaps(FloorPlan(floor_of(nx.cycle_graph(6), x=0, y=0))) == 0


def test_a_lattice_comes_out_as_a_lattice_around_the_positions_that_are_given():
    graph = nx.grid_2d_graph(5, 7)
    truth = np.array(list(graph), float) * 10
    given = np.full_like(truth, np.nan)
    given[[0, 6, 34]] = truth[[0, 6, 34]]
    tail, head = np.array(nx.convert_node_labels_to_integers(graph).edges).T
    places = lay_out(given, tail, head, np.ones(len(tail)))
    assert (places[[0, 6, 34]] == truth[[0, 6, 34]]).all()
    assert np.linalg.norm(places - truth, axis=1).mean() < 5


def test_lanes_run_side_by_side_from_room_to_room():
    nodes = [{"id": "a", "x": 0, "y": 0}, {"id": "b", "x": 20, "y": 0}]
    palace = Palace.from_dict({"nodes": nodes, "edges": [{"from": "a", "to": "b", "steps": 4, "lanes": 2}]})
    places = FloorPlan(palace).places
    out, back = (places[[palace.index[f"{lane}/{step}"] for step in (1, 2, 3)]] for lane in ("a>b", "b>a"))
    assert places[0, 0] < out[0, 0] < out[1, 0] < out[2, 0] < places[1, 0]
    assert back[::-1, 0] == pytest.approx(out[:, 0])
    assert (out[:, 1] > back[:, 1] + 0.8).all()


def test_agents_in_one_room_stand_apart_and_keep_their_seats(tmp_path):
    palace_gym.run("lab", "kernel_pibt", steps=100, out=tmp_path)
    plan = FloorPlan(palace_gym.load_scenario("lab").palace)
    timeline = read_timeline(Record(tmp_path), plan.palace.floor.capacity, 0, 100)
    places = plan.seated(timeline.nodes, timeline.seats)
    assert min(pdist(row).min() for row in places) > 0.7
    stays = timeline.nodes[1:] == timeline.nodes[:-1]
    assert (places[1:][stays] == places[:-1][stays]).all()
