format: 1
description: A grid of shelves, with orders carried from the aisles to stations at both ends.
steps: 500
palace:
  grid:     # @ shelf, S picking place, E station
    - "........................................."
    - "....@@@@@@@@.@@@@@@@@.@@@@@@@@.@@@@@@...."
    - "E...SSSSSSSS.SSSSSSSS.SSSSSSSS.SSSSSS...E"
    - "E...SSSSSSSS.SSSSSSSS.SSSSSSSS.SSSSSS...E"
    - "....@@@@@@@@.@@@@@@@@.@@@@@@@@.@@@@@@...."
    - "E...SSSSSSSS.SSSSSSSS.SSSSSSSS.SSSSSS...E"
    - "E...SSSSSSSS.SSSSSSSS.SSSSSSSS.SSSSSS...E"
    - "....@@@@@@@@.@@@@@@@@.@@@@@@@@.@@@@@@...."
    - "E...SSSSSSSS.SSSSSSSS.SSSSSSSS.SSSSSS...E"
    - "E...SSSSSSSS.SSSSSSSS.SSSSSSSS.SSSSSS...E"
    - "....@@@@@@@@.@@@@@@@@.@@@@@@@@.@@@@@@...."
    - "E...SSSSSSSS.SSSSSSSS.SSSSSSSS.SSSSSS...E"
    - "E...SSSSSSSS.SSSSSSSS.SSSSSSSS.SSSSSS...E"
    - "....@@@@@@@@.@@@@@@@@.@@@@@@@@.@@@@@@...."
    - "E...SSSSSSSS.SSSSSSSS.SSSSSSSS.SSSSSS...E"
    - "E...SSSSSSSS.SSSSSSSS.SSSSSSSS.SSSSSS...E"
    - "....@@@@@@@@.@@@@@@@@.@@@@@@@@.@@@@@@...."
    - "........................................."
agents: {count: 60}
jobs: {kind: deliver, at: S, to: E, rate: 1.1, priorities: {URGENT: 0.2, ROUTINE: 0.8}}
