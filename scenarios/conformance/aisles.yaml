format: 1
description: For `palace conform`. A grid where every cell holds one agent, with shelves and dead ends.
steps: 300
palace:
  grid:     # S dead ends, E stations
    - "@@S@@@S@@@S@@"
    - "............."
    - "E...........E"
    - "...@@@.@@@..."
    - "E...........E"
    - "............."
    - "@@S@@@S@@@S@@"
agents: {count: 8}
jobs:
  - {kind: deliver, at: S, to: E, rate: 0.2, priorities: {URGENT: 1, ROUTINE: 3}}
  - {kind: visit, rate: 0.1}
