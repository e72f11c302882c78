format: 1
steps: 40
step_seconds: 10
palace:
  nodes:
    - {id: intake, capacity: 3, zone: front, tags: [start]}
    - {id: hall, capacity: 2}
    - {id: store, kind: closet}
    - {id: vault, device: {duration: 3}, requires: key}
  edges:
    - {from: intake, to: hall, steps: 3, lanes: 2}
    - {from: hall, to: store}
    - {from: hall, to: vault}
policy: policy.yaml
memory: {store: notes.db}
agents: {count: 2, start: start, roles: {porter: 1, keeper: 1}}
jobs:
  - {kind: run, at: start, rate: 0.1, priorities: {STAT: 0.5, ROUTINE: 0.5}}
  - {kind: inquiry, at: start, questions: questions.jsonl, count: 1}
faults:
  - {id: INJ-AGENT-STALL-001, intensity: 0.5, start: 5, end: 25}
