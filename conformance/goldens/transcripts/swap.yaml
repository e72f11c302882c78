description: Two agents cannot pass on an edge. Where rooms hold two, the more urgent one goes first.
palace:
  nodes: [{id: a}, {id: b}, {id: c, capacity: 2}, {id: d, capacity: 2}]
  edges: [{from: a, to: b}, {from: b, to: c}, {from: c, to: d}]
agents: {start: [a, b]}
jobs: {list: [{job: errand, kind: visit, at: a, owner: agent_1, priority: STAT}]}
script:
  - [b, a]
  - [b, c]
  - [c, d]
  - [d, c]
  - [d, b]
