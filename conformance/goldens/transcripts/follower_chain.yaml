description: Followers enter the node that another leaves. When the leader is held, the hold runs down the chain.
palace:
  nodes: [{id: a}, {id: b}, {id: c}, {id: d}, {id: e}]
  edges: [{from: a, to: b}, {from: b, to: c}, {from: c, to: d}, {from: e, to: d, one_way: true}]
agents: {start: [a, b, c]}
jobs: {kind: visit, rate: 0, at: [a]}
script:
  - [b, c, d]
  - [c, d, e]
