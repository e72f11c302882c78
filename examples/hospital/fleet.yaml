format: 1
description: Which method, and how many robots, keep STAT samples on time?
scenarios: [hospital.yaml]
methods: [kernel_pibt, {id: kernel_pibt, label: matched_pibt, set: {allocator: matching}}]
agents: [8, 10, 12, 14]
seeds: 3
metric: on_time_rate_stat
on_time: 0.95
