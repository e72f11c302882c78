description: A door needs a valid token on the way in, and none on the way out.
palace:
  nodes: [{id: hall, capacity: 3}, {id: vault, capacity: 3, requires: key}]
  edges: [{from: hall, to: vault}]
policy:
  roles:
    runner: {actions: [move]}
    courier: {actions: [move], tokens: [{type: key, uses: 1}]}
    cleaner: {actions: [move], tokens: [{type: key, start: 2, end: 3}]}
agents: {start: [hall, hall, hall], roles: {runner: 1, courier: 1, cleaner: 1}}
jobs: {kind: visit, rate: 0}
script:
  - [vault, vault, vault]
  - [WAIT, hall, WAIT]
  - [WAIT, vault, vault]
  - [WAIT, WAIT, hall]
  - [WAIT, WAIT, vault]
