format: 1
description: Two halls, with a door on the direct way and another further off.
steps: 400
palace:
  grid:     # S west places, E east places
    - "S.......@@@.......E"
    - "S.......@@@.......E"
    - "S.................E"
    - "S.......@@@.......E"
    - "S.......@@@.......E"
    - "........@@@........"
    - "........@@@........"
    - "..................."
agents: {count: 30}
jobs:
  - {kind: deliver, at: S, to: E, rate: 0.6}
  - {kind: deliver, at: E, to: S, rate: 0.6}
