format: 1
description: For `palace conform`. A tree of single lanes, with dead ends of several depths and one small room.
steps: 1000
palace:
  nodes:
    - {id: hall}
    - {id: fork}
    - {id: store, capacity: 2, tags: [stop]}
    - {id: dock,  tags: [stop]}
    - {id: ward,  tags: [stop]}
    - {id: desk,  tags: [stop]}
    - {id: lab,   tags: [stop]}
  edges:
    - {from: hall, to: dock, steps: 7}
    - {from: hall, to: ward, steps: 3}
    - {from: hall, to: fork, steps: 6}
    - {from: fork, to: desk}
    - {from: fork, to: store, steps: 4}
    - {from: store, to: lab, steps: 3}
agents: {count: 5, start: stop}
jobs: {kind: visit, at: stop}
