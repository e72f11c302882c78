format: 1
description: Scarce jobs far apart, on a network that loses a tenth of its messages. A wasted trip is dear.
steps: 500
palace:
  generate: {wings: 9, rows: 3, columns: 4, closets: 1, tunnels: 2, devices: 0, vaults: 0}
agents: {count: 12}
jobs: {kind: deliver, at: closet, to: closet, rate: 0.2}
faults: {id: COMMS-DROP, intensity: 0.1}
