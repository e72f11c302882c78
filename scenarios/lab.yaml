# A small clinical laboratory. Copy this file and edit it; `palace check FILE` says what is wrong.
format: 1
description: A hand-editable laboratory with STAT samples, three analysers and a restricted room.
steps: 600
step_seconds: 10            # times are also reported in minutes

palace:
  # A node holds one agent unless it has a capacity. x and y only place it in pictures.
  nodes:
    - {id: dock,        zone: front, capacity: 8, tags: [start],   x: 0,  y: 4}
    - {id: reception,   zone: front, capacity: 3, tags: [samples], x: 3,  y: 1}
    - {id: tube_station, zone: front, capacity: 2, tags: [samples], x: 3, y: 7}
    - {id: west_hall,   zone: front, capacity: 4, kind: junction,  x: 6,  y: 4}
    - {id: centrifuge,  zone: prep,  capacity: 2, tags: [bench], device: {duration: 4}, x: 9, y: 0}
    - {id: aliquot,     zone: prep,  capacity: 2, tags: [bench],   x: 9,  y: 8}
    - {id: east_hall,   zone: prep,  capacity: 4, kind: junction,  x: 13, y: 4}
    - {id: chemistry,   zone: analysis, capacity: 2, device: {duration: 6}, x: 16, y: 0}
    - {id: haematology, zone: analysis, capacity: 2, device: {duration: 5}, x: 16, y: 8}
    - {id: back_hall,   zone: analysis, capacity: 4, kind: junction, x: 19, y: 4}
    - {id: cold_store,  zone: analysis, kind: closet, tags: [storage], x: 22, y: 7}
    # Only an agent with this token may go in; anyone may come out.
    - {id: biohazard,   zone: restricted, capacity: 2, requires: restricted_entry, device: {duration: 10}, x: 22, y: 1}

  # An edge is two-way and takes one step, unless it says otherwise.
  edges:
    - {from: dock, to: reception}
    - {from: dock, to: tube_station}
    - {from: reception, to: west_hall}
    - {from: tube_station, to: west_hall}
    - {from: west_hall, to: centrifuge, steps: 2}
    - {from: west_hall, to: aliquot, steps: 2}
    - {from: west_hall, to: east_hall, steps: 4, lanes: 2}    # a lane each way
    - {from: centrifuge, to: east_hall, steps: 2}
    - {from: aliquot, to: east_hall, steps: 2}
    - {from: east_hall, to: chemistry}
    - {from: east_hall, to: haematology}
    - {from: chemistry, to: back_hall}
    - {from: haematology, to: back_hall}
    - {from: back_hall, to: cold_store, relation: HAS_CLOSET}
    - {from: back_hall, to: biohazard}
    - {from: biohazard, to: chemistry, one_way: true}         # an exit only

policy: default             # runners carry and queue; analysts also start runs and hold restricted_entry
agents: {count: 8, start: start, roles: {runner: 5, analyst: 3}}

jobs:                       # rate: jobs per step. at, to: a tag or a list of ids
  - {kind: run, at: samples, to: [centrifuge, chemistry, haematology], rate: 0.18,
     priorities: {STAT: 0.15, URGENT: 0.25, ROUTINE: 0.6}}
  - {kind: run, at: samples, to: [biohazard], rate: 0.02, priorities: {URGENT: 1}}
  - {kind: deliver, at: bench, to: storage, rate: 0.1}
  - {kind: visit, at: bench, rate: 0.03}

shield: {mode: hold}        # or recover, or monitor

# faults:
#   - {id: INJ-DOOR-CLOSE-001, intensity: 1, start: 100, end: 160, at: [biohazard]}
