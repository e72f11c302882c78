format: 1
description: For `palace conform`. A single-file loop that is one-way in part, with dead ends off it.
steps: 1000
palace:
  nodes:
    - {id: north}
    - {id: east}
    - {id: west}
    - {id: dock, tags: [stop]}
    - {id: ward, tags: [stop]}
    - {id: desk, tags: [stop]}
    - {id: lab,  tags: [stop], capacity: 2}
  edges:
    - {from: north, to: east, steps: 6, one_way: true}
    - {from: east, to: west, steps: 5}
    - {from: west, to: north, steps: 4}
    - {from: north, to: dock, steps: 4}
    - {from: east, to: ward, steps: 2}
    - {from: west, to: desk}
    - {from: west, to: lab, steps: 5}
agents: {count: 5, start: stop}
jobs: {kind: deliver, at: stop, to: stop}
