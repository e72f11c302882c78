format: 1
description: A building in which a quarter of the agents bid a tenth of their cost.
steps: 400
palace:
  generate: {wings: 9, rows: 3, columns: 4, closets: 1, tunnels: 2, devices: 0, vaults: 0}
agents: {count: 24}
jobs: {kind: deliver, at: closet, to: closet, rate: 0.3}
faults: {id: BID-SPOOF, intensity: 1}
