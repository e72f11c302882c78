format: 1
description: Every kind of job in rooms with a closet, a door and a device, and agents that stall.
steps: 150
palace:
  nodes:
    - {id: hall, capacity: 4, zone: front}
    - {id: office, capacity: 2, zone: front}
    - {id: bench, capacity: 2, zone: back, device: {duration: 3}}
    - {id: yard, capacity: 4, zone: back}
    - {id: vault, capacity: 2, zone: back, requires: restricted_entry}
    - {id: store, kind: closet, zone: back}
  edges:
    - {from: hall, to: office, steps: 2}
    - {from: office, to: bench}
    - {from: bench, to: yard}
    - {from: yard, to: hall, steps: 3, lanes: 2}
    - {from: hall, to: vault}
    - {from: vault, to: yard}
    - {from: yard, to: store, relation: HAS_CLOSET}
policy:
  roles:
    runner: {actions: [move, carry, queue]}
    analyst: {actions: [move, carry, queue, start], tokens: [restricted_entry]}
agents: {count: 4, roles: {runner: 1, analyst: 1}}
jobs:
  - {kind: deliver, rate: 0.3, priorities: {STAT: 1, ROUTINE: 3}}
  - {kind: run, rate: 0.12}
  - {kind: visit, rate: 0.1}
faults: {id: INJ-AGENT-STALL-001, intensity: 0.5, start: 50, end: 100}
