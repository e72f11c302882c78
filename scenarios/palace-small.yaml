format: 1
description: Four generated wings with closets, tunnels, devices and a vault, and as much work as the fleet can do.
steps: 500
palace:
  generate: {wings: 4, rows: 3, columns: 4, closets: 1, tunnels: 2, devices: 1, vaults: 1}
memory:
  generate: {closets: 16, topics: 8}
agents: {count: 32, roles: {runner: 3, analyst: 1}}
jobs:
  - {kind: deliver, at: closet, to: closet, rate: 2.6, priorities: {STAT: 0.05, URGENT: 0.15, ROUTINE: 0.8}}
  - {kind: run, at: closet, rate: 0.25, priorities: {STAT: 0.1, URGENT: 0.2, ROUTINE: 0.7}}
  - {kind: visit, rate: 0.4}
  - {kind: inquiry, at: room, rate: 0.05, priorities: {URGENT: 0.3, ROUTINE: 0.7}}
