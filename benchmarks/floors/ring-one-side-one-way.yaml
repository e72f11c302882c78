# A single-file ring with a ward off each corner. One side is one-way.
format: 1
steps: 1800
palace:
  nodes:
    - {id: nw}
    - {id: ne}
    - {id: se}
    - {id: sw}
    - {id: w1, tags: [station]}
    - {id: w2, tags: [station]}
    - {id: w3, tags: [station]}
    - {id: w4, tags: [station]}
  edges:
    - {from: nw, to: ne, steps: 12, one_way: true}
    - {from: ne, to: se, steps: 12}
    - {from: se, to: sw, steps: 12}
    - {from: sw, to: nw, steps: 12}
    - {from: nw, to: w1, steps: 4}
    - {from: ne, to: w2, steps: 4}
    - {from: se, to: w3, steps: 4}
    - {from: sw, to: w4, steps: 4}
agents: {count: 8}
jobs: {kind: deliver, at: station, to: station}
