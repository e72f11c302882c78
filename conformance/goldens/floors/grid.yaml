format: 1
description: Lifelong goals on a grid with walls.
steps: 120
palace:
  grid:
    - "........."
    - ".@@.@.@@."
    - "........."
    - ".@.@@@.@."
    - "........."
agents: {count: 8}
jobs: {kind: visit}
