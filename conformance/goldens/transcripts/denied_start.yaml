description: A runner may queue a run but not start it. An analyst starts it, once.
palace:
  nodes: [{id: desk}, {id: bench, capacity: 2, device: {duration: 2}}]
  edges: [{from: desk, to: bench}]
policy:
  roles:
    runner: {actions: [move, carry, queue]}
    analyst: {actions: [move, start]}
agents: {start: [desk, bench], roles: {runner: 1, analyst: 1}}
jobs: {list: [{job: sample, kind: run, at: desk, to: bench}]}
script:
  - [bench, WAIT]
  - [QUEUE_RUN, WAIT]
  - [START_RUN, WAIT]
  - [WAIT, START_RUN]
  - [WAIT, START_RUN]
  - [WAIT, WAIT]
