format: 1
description: A busy building whose agents often stall, so that the shield refuses many plans.
steps: 300
palace:
  generate: {wings: 4, rows: 3, columns: 4, closets: 1, tunnels: 2, devices: 0, vaults: 0}
agents: {count: 32}
jobs: {kind: deliver, at: closet, to: closet, rate: 3}
faults: {id: AGENT-STALL}
