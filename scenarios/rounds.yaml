format: 1
description: No job board in reach, and work that moves from wing to wing.
steps: 500
palace:
  generate: {wings: 16, rows: 3, columns: 4, closets: 1, tunnels: 2, devices: 0, vaults: 0}
agents: {count: 12}
jobs:
  - {kind: deliver, at: w5, rate: 0.3, start: 0, end: 100}
  - {kind: deliver, at: w15, rate: 0.3, start: 100, end: 200}
  - {kind: deliver, at: w3, rate: 0.3, start: 200, end: 300}
  - {kind: deliver, at: w8, rate: 0.3, start: 300, end: 400}
  - {kind: deliver, at: w10, rate: 0.3, start: 400, end: 500}
network: {access_points: []}
