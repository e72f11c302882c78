format: 1
description: Which method, and how many robots, keep STAT samples on time?
scenarios: [hospital.yaml]
methods: [kernel_pibt, {id: kernel_pibt, label: matched_pibt, set: {allocator: matching}}]
agents: [7, 8, 10, 12]
faults: ["AGENT-STALL:0.1"]     # people in the way; without it, a logged week is the same on every seed
seeds: 8
metric: on_time_rate_stat
on_time: 0.95
