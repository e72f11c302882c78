format: 1
description: Nine wings that each have work of their own, under a hub that is down for half of the run.
steps: 400
palace:
  generate: {wings: 9, rows: 6, columns: 8, closets: 0, tunnels: 1, devices: 0, vaults: 0}
agents: {count: 18}
jobs:
  - {kind: deliver, at: w0, to: w0, rate: 0.04}
  - {kind: deliver, at: w1, to: w1, rate: 0.04}
  - {kind: deliver, at: w2, to: w2, rate: 0.04}
  - {kind: deliver, at: w3, to: w3, rate: 0.04}
  - {kind: deliver, at: w4, to: w4, rate: 0.04}
  - {kind: deliver, at: w5, to: w5, rate: 0.04}
  - {kind: deliver, at: w6, to: w6, rate: 0.04}
  - {kind: deliver, at: w7, to: w7, rate: 0.04}
  - {kind: deliver, at: w8, to: w8, rate: 0.04}
faults: {id: HUB-CRASH, intensity: 1}
