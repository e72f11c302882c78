format: 1
description: A laboratory at its peak, with more samples than its slowest analyser can take.
steps: 600
palace:
  nodes:
    - {id: reception, capacity: 4, tags: [samples], x: 0, y: 2}
    - {id: ward_lift, capacity: 4, tags: [samples], x: 0, y: 6}
    - {id: west_hall, capacity: 6, kind: junction, x: 4, y: 4}
    - {id: east_hall, capacity: 6, kind: junction, x: 12, y: 4}
    - {id: chemistry, capacity: 3, device: {duration: 3}, x: 16, y: 0}
    - {id: haematology, capacity: 3, device: {duration: 4}, x: 16, y: 4}
    - {id: immunology, capacity: 3, device: {duration: 20}, x: 16, y: 8}
  edges:
    - {from: reception, to: west_hall, steps: 2, lanes: 2}
    - {from: ward_lift, to: west_hall, steps: 2, lanes: 2}
    - {from: reception, to: ward_lift, steps: 2, lanes: 2}
    - {from: west_hall, to: east_hall, steps: 8, lanes: 2}
    - {from: east_hall, to: chemistry}
    - {from: east_hall, to: haematology}
    - {from: east_hall, to: immunology}
agents: {count: 8, roles: {analyst: 1}}
jobs: {kind: run, at: samples, to: [chemistry, haematology, immunology], rate: 0.6}
