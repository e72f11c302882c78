format: 1
description: For `palace conform`. Two rings of rooms around a hub, with closets, a door and three devices.
steps: 300
palace:
  nodes:
    - {id: hub,     zone: centre, capacity: 4, kind: junction}
    - {id: west_1,  zone: west, capacity: 2}
    - {id: west_2,  zone: west, capacity: 4, kind: junction}
    - {id: west_3,  zone: west, capacity: 2, device: {duration: 3}}
    - {id: west_4,  zone: west, capacity: 4, kind: junction}
    - {id: east_1,  zone: east, capacity: 4, kind: junction}
    - {id: east_2,  zone: east, capacity: 4, kind: junction}
    - {id: east_3,  zone: east, capacity: 2, device: {duration: 4}}
    - {id: east_4,  zone: east, capacity: 4, kind: junction}
    - {id: vault,   zone: east, capacity: 2, requires: restricted_entry, device: {duration: 5}}
    - {id: linen,   zone: west, kind: closet, tags: [closet]}
    - {id: drugs,   zone: west, kind: closet, tags: [closet]}
    - {id: records, zone: east, kind: closet, tags: [closet]}
    - {id: post,    zone: centre, kind: closet, tags: [closet]}
  edges:
    - {from: hub, to: west_1}
    - {from: west_1, to: west_2}
    - {from: west_2, to: west_3}
    - {from: west_3, to: west_4}
    - {from: west_4, to: hub}
    - {from: hub, to: east_1}
    - {from: east_1, to: east_2}
    - {from: east_2, to: east_3}
    - {from: east_3, to: east_4}
    - {from: east_4, to: hub}
    - {from: west_2, to: east_2, relation: TUNNEL, steps: 3, lanes: 2}
    - {from: east_1, to: vault}
    - {from: vault, to: east_2}
    - {from: west_2, to: linen, relation: HAS_CLOSET}
    - {from: west_4, to: drugs, relation: HAS_CLOSET}
    - {from: east_4, to: records, relation: HAS_CLOSET}
    - {from: hub, to: post, relation: HAS_CLOSET}
agents: {count: 7, roles: {runner: 4, analyst: 3}}
jobs:
  - {kind: deliver, at: closet, to: closet, rate: 0.15, priorities: {STAT: 1, URGENT: 2, ROUTINE: 5}}
  - {kind: run, at: closet, rate: 0.15, priorities: {STAT: 1, ROUTINE: 3}}
  - {kind: visit, rate: 0.1}
