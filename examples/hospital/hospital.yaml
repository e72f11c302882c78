# An invented hospital laboratory. Make its job log first: python examples/hospital/make_week.py
format: 1
description: Samples go from four departments to three benches, over a generated week.
step_seconds: 30
palace:
  nodes:
    - {id: depot,       zone: core,  capacity: 30, tags: [start], x: 10, y: 13}
    - {id: emergency,   zone: wards, capacity: 6, x: 0,  y: 8}
    - {id: theatres,    zone: wards, capacity: 6, x: 20, y: 8}
    - {id: ward_west,   zone: wards, capacity: 6, x: 2,  y: 16}
    - {id: ward_east,   zone: wards, capacity: 6, x: 18, y: 16}
    - {id: lobby,       zone: core,  capacity: 8, kind: junction, x: 10, y: 9}
    - {id: lab_door,    zone: lab,   capacity: 6, kind: junction, x: 10, y: 3}
    - {id: chemistry,   zone: lab,   capacity: 6, x: 5,  y: 0}
    - {id: haematology, zone: lab,   capacity: 6, x: 10, y: -1}
    - {id: blood_bank,  zone: lab,   capacity: 6, x: 15, y: 0}
  edges:                    # steps of 30 seconds
    - {from: depot, to: lobby, steps: 2, lanes: 2}
    - {from: emergency, to: lobby, steps: 5, lanes: 2}
    - {from: theatres, to: lobby, steps: 6, lanes: 2}
    - {from: ward_west, to: lobby, steps: 9, lanes: 2}
    - {from: ward_east, to: lobby, steps: 8, lanes: 2}
    - {from: lobby, to: lab_door, steps: 4, lanes: 2}
    - {from: lab_door, to: chemistry, steps: 2, lanes: 2}
    - {from: lab_door, to: haematology, steps: 2, lanes: 2}
    - {from: lab_door, to: blood_bank, steps: 3}      # one lane: robots take turns
agents: {count: 14, start: start}
jobs:
  file: week.csv
  columns: {job: Sample, released: Received, at: Ward, to: Bench, deadline: Due}
