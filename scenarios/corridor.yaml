format: 1
description: Two halls joined by one narrow corridor with a single passing place, and work in both directions.
steps: 500
palace:
  grid:     # S west places, E east places
    - "S....@@@@@@@....E"
    - "S....@@@.@@@....E"
    - "S...............E"
    - "S....@@@@@@@....E"
    - "S....@@@@@@@....E"
agents: {count: 10}
jobs:
  - {kind: deliver, at: S, to: E, rate: 0.15}
  - {kind: deliver, at: E, to: S, rate: 0.15}
