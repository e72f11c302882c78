format: 1
description: Sixty-four generated wings, 5,784 nodes and a thousand agents.
steps: 500
palace:
  generate: {wings: 64, rows: 5, columns: 6, closets: 2, tunnels: 4, devices: 1, vaults: 8}
agents: {count: 1000, roles: {runner: 4, analyst: 1}}
jobs:
  - {kind: deliver, at: closet, to: closet, rate: 20, priorities: {STAT: 0.05, URGENT: 0.15, ROUTINE: 0.8}}
  - {kind: run, at: closet, rate: 1, priorities: {STAT: 0.1, URGENT: 0.2, ROUTINE: 0.7}}
  - {kind: visit, rate: 1}
