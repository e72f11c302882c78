"""A small file of each floor format, with values that can be worked out by hand."""

import json

import yaml


def rmf_params(**values):
    codes = {str: 1, int: 2, float: 3, bool: 4}
    return {key: [codes[type(value)], value] for key, value in values.items()}


def rmf_lane(start, end, **values):
    return [start, end, rmf_params(**{"bidirectional": True, "graph_idx": 0} | values)]


def building():
    """0.1 m a pixel below. Upstairs is drawn twice as large, turned by 90° and shifted.

    On both levels a lane of 10 m leads to the lift, which stands at (20 m, 0). Downstairs it has a door.
    """

    def upstairs(x, y):
        return [1000 - 2 * y, 500 + 2 * x]

    ground = {
        "elevation": 0,
        "vertices": [
            [0, 0, 0, "dock", rmf_params(is_charger=True, is_parking_spot=False)],
            [100, 0, 0, "store", rmf_params(pickup_dispenser="shelf")],
            [200, 0, 0, ""],
            [150, -10, 0, ""],
            [150, 10, 0, ""],
            [100, 50, 0, "bay", rmf_params(is_parking_spot=True, dock_name="")],
            [0, 50, 0, "other fleet"],
        ],
        "lanes": [
            rmf_lane(0, 1, speed_limit=0.25),
            rmf_lane(1, 2),
            rmf_lane(1, 5, mutex="corner"),
            rmf_lane(5, 0, bidirectional=False),
            rmf_lane(6, 0, graph_idx=1),
        ],
        "doors": [[3, 4, rmf_params(name="fire door")]],
        "measurements": [[0, 1, rmf_params(distance=10.0)]],
        "fiducials": [[0, 0, 1], [300, 0, 2], [0, 400, "c"]],
    }
    first = {
        "elevation": 6,
        "vertices": [
            [*upstairs(200, 0), 0, ""],
            [*upstairs(200, 100), 0, "ward", rmf_params(dropoff_ingestor="bed")],
        ],
        "lanes": [rmf_lane(0, 1)],
        "measurements": [[0, 1, rmf_params(distance=999.0)]],
        "fiducials": [[*upstairs(0, 400), "c"], [*upstairs(0, 0), 1], [*upstairs(300, 0), 2]],
    }
    lift = {"x": 200, "y": 0, "yaw": 0.0, "width": 2, "depth": 2, "level_doors": {"L1": ["a"], "L2": ["a"]}}
    return {
        "name": "clinic",
        "levels": {"L1": ground, "L2": first},
        "lifts": {"A": lift, "B": lift | {"x": 900}},
    }


FLEET = """rmf_fleet:
  name: cart
  limits: {linear: [0.5, 0.75], angular: [0.785398, 2.0]}
  profile: {footprint: 0.4, vicinity: 0.6}
  battery_system: {voltage: 12, capacity: 10, charging_current: 5}
  mechanical_system: {mass: 50, friction_coefficient: 0.2}
  ambient_system: {power: 10.95}
  recharge_threshold: 0.1
  robots:
    cart_1: {charger: bay}
fleet_manager:
  user: admin
  password: hunter2
"""


def nav_graph():
    def level(name):
        vertices = [[0, 0, {"name": "", "lift": "A"}], [3, 4, {"name": name}]]
        return {"vertices": vertices, "lanes": [[0, 1, {"door_name": "gate"}], [1, 0, {}]]}

    return {"building_name": "tower", "levels": {name: level(name.lower()) for name in ("L1", "L10", "L2")}}


def lif():
    """A one-way ring. From b to c it is a quarter circle of radius 10, and only a tug may go on to d."""

    def node(id, x, y, *actions):
        properties = [
            {"vehicleTypeId": type, "actions": [{"actionType": action} for action in actions]}
            for type in ("fork", "tug")
        ]
        return {"nodeId": id, "nodePosition": {"x": x, "y": y}, "vehicleTypeNodeProperties": properties}

    def edge(start, end, types=("fork", "tug"), **keys):
        properties = [{"vehicleTypeId": type, **keys} for type in types]
        return {"startNodeId": start, "endNodeId": end, "vehicleTypeEdgeProperties": properties}

    points = [{"x": 10, "y": 0}, {"x": 10, "y": 10, "weight": 0.5**0.5}, {"x": 0, "y": 10}]
    arc = {"degree": 2, "knotVector": [0, 0, 0, 1, 1, 1], "controlPoints": points}
    layout = {
        "nodes": [
            node("a", 0, 0, "pick"),
            node("b", 10, 0),
            node("c", 0, 10),
            node("d", 0, 14, "startCharging"),
        ],
        "edges": [
            edge("a", "b", maxSpeed=0.4),
            edge("b", "c", trajectory=arc),
            edge("c", "a"),
            edge("c", "d", ["tug"]),
            edge("d", "c", ["tug"]),
        ],
        "stations": [{"stationId": "press", "interactionNodeIds": ["c"]}],
    }
    return {"layouts": [layout]}


OPENTCS = """<?xml version="1.0" encoding="UTF-8"?>
<model version="7.0.0" name="plant">
  <point name="P1" positionX="0" positionY="0" type="PARK_POSITION"/>
  <point name="P2" positionX="6000" positionY="0" type="HALT_POSITION"/>
  <point name="P3" xPosition="6000" yPosition="8000" type="HALT_POSITION"/>
  <path name="a" sourcePoint="P1" destinationPoint="P2"
    length="5000" maxVelocity="500" maxReverseVelocity="500"/>
  <path name="b" sourcePoint="P3" destinationPoint="P2"
    length="8000" maxVelocity="0" maxReverseVelocity="900">
    <peripheralOperation locationName="Gate" name="Open"/>
  </path>
  <path name="c" sourcePoint="P3" destinationPoint="P1"
    length="10000" maxVelocity="900" maxReverseVelocity="0"/>
  <path name="d" sourcePoint="P1" destinationPoint="P3" length="10000" maxVelocity="900" locked="true"/>
  <vehicle name="V1" maxVelocity="800"><boundingBox length="1500"/></vehicle>
  <locationType name="Transfer"><allowedOperation name="Load"/></locationType>
  <location name="Goods in" type="Transfer"><link point="P2"/></location>
  <location name="Goods out" type="Transfer"><link point="P3"/></location>
  <location name="Socket" type="Transfer"><link point="P1"><allowedOperation name="CHARGE"/></link></location>
  <location name="Shut" type="Transfer" locked="true"><link point="P1"/></location>
  <block name="Aisle" type="SAME_DIRECTION_ONLY"><member name="a"/></block>
</model>
"""


def route_graph(arcs=((0, 1), (1, 0), (1, 2), (2, 1), (2, 2))):
    points = [
        {"properties": {"id": id}, "geometry": {"type": "Point", "coordinates": position}}
        for id, position in enumerate([[0, 0], [3, 4], [3, 10]])
    ]
    lines = [
        {
            "properties": {
                "id": 9,
                "startid": start,
                "endid": end,
                "metadata": {"speed_limit": 50 * (end == 2)},
            },
            "geometry": {"type": "MultiLineString", "coordinates": [[[0, 0], [99, 99]]]},
        }
        for start, end in arcs
    ]
    return {"type": "FeatureCollection", "features": points + lines}


ROS_MAP = """image: map.pgm
resolution: 0.25
origin: [-1, -2, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""
# Six pixels by five, from the top. 205 is unknown.
PGM = b"P5\n# made by hand\n6 5\n255\n" + bytes([0] * 6 + [254] * 5 + [205] + [254] * 18)

OSMNX = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="c" for="graph" attr.name="crs"/>
<key id="x" for="node" attr.name="x"/><key id="y" for="node" attr.name="y"/>
<key id="l" for="edge" attr.name="length"/><key id="n" for="edge" attr.name="lanes"/>
<key id="s" for="edge" attr.name="maxspeed"/><key id="o" for="edge" attr.name="oneway"/>
<graph edgedefault="directed"><data key="c">epsg:4326</data>
<node id="7"><data key="x">8.0</data><data key="y">60.0</data></node>
<node id="8"><data key="x">8.001</data><data key="y">60.0</data></node>
<edge source="7" target="8" id="0"><data key="l">90.0</data><data key="o">False</data></edge>
<edge source="7" target="8" id="1"><data key="l">60.0</data><data key="n">['2', '3']</data>
<data key="s">['30', '5 mph']</data></edge>
<edge source="8" target="7" id="0"><data key="l">60.0</data><data key="s">DE:zone20</data></edge>
</graph></graphml>
"""


def yed(group=("d",)):
    def node(id, label, x=0, inside=""):
        shape = f'<y:Geometry x="{x}" y="10" width="30" height="20"/><y:NodeLabel>{label}</y:NodeLabel>'
        folder = ' yfiles.foldertype="group"' if inside else ""
        data = f'<data key="g">\n<y:ShapeNode>{shape}</y:ShapeNode></data>'
        return f'<node id="{id}"{folder}>{data}{inside}</node>'

    def edge(source, target, at_source, at_target):
        arrows = f'<y:PolyLineEdge><y:Arrows source="{at_source}" target="{at_target}"/></y:PolyLineEdge>'
        return f'<edge source="{source}" target="{target}"><data key="e">{arrows}</data></edge>'

    members = "".join(node(id, "Bench", 300) for id in group)
    parts = [
        node("a", "Lobby"),
        node("b", "Hall", 100),
        node("c", "Hall", 200),
        node("t", "Plan of 2026"),
        node("g", "Lab", inside=f"<graph>{members}</graph>"),
        edge("a", "b", "none", "standard"),
        edge("c", "b", "delta", "none"),
        edge("c", "a", "none", "none"),
        edge("c", "g", "standard", "standard"),
    ]
    return (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">\n'
        '<key for="node" id="g" yfiles.type="nodegraphics"/>'
        '<key for="edge" id="e" yfiles.type="edgegraphics"/>\n'
        '<graph edgedefault="directed">\n' + "\n".join(parts) + "\n</graph></graphml>\n"
    )


FILES = {
    "site.building.yaml": yaml.safe_dump(building(), default_flow_style=None),
    "nav.yaml": yaml.safe_dump(nav_graph(), default_flow_style=None),
    "layout.json": json.dumps(lif(), indent=1),
    "plant.xml": OPENTCS,
    "routes.geojson": json.dumps(route_graph(), indent=1),
    "map.yaml": ROS_MAP,
    "streets.graphml": OSMNX,
    "drawing.graphml": yed(),
}
