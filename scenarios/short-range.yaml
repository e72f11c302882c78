format: 1
description: A busy building whose agents hear only their neighbours.
steps: 400
palace:
  generate: {wings: 4, rows: 3, columns: 4, closets: 1, tunnels: 2, devices: 0, vaults: 0}
agents: {count: 24}
jobs: {kind: deliver, at: closet, to: closet, rate: 0.8}
network: {range: 2}
