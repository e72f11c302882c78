format: 1
description: One method of each kind on a busy building, as its network gets worse.
scenarios: [palace-small]
methods: [kernel_pibt, centralized_planner, kernel_auction_whca, hierarchical_hub_local, consensus_paxos_lite,
  ripple_effect, swarm_stigmergy_priority, baseline_nearest]
faults: [none, "COMMS-DROP:0.3", "COMMS-DROP:0.6", "COMMS-DROP:1", "HUB-CRASH:1"]
seeds: 3
steps: 150
metric: throughput
