description: Three agents rotate through full rooms. If one of them stays, all are held.
palace:
  nodes: [{id: a}, {id: b}, {id: c}]
  edges: [{from: a, to: b}, {from: b, to: c}, {from: c, to: a}]
agents: {start: [a, b, c]}
jobs: {kind: visit, rate: 0}
script:
  - [b, c, a]
  - [c, a, WAIT]
