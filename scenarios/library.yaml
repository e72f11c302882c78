format: 1
description: A made-up laboratory's notes in 64 closets, and questions about them that are always waiting.
steps: 900
palace:
  generate: {wings: 4, rows: 4, columns: 4, closets: 1, tunnels: 2, devices: 0, vaults: 0}
memory:
  generate: {seed: 0, closets: 64, topics: 64}
agents: {count: 12}
jobs: {kind: inquiry, at: room}
