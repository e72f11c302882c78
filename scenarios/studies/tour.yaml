format: 1
description: Every built-in method on a small palace, at three fleet sizes, with and without faults.
scenarios: [palace-small]
methods: all
agents: [8, 16, 32]
faults: [none, AGENT-CRASH, DOOR-CLOSE, COMMS-DROP, HUB-CRASH]
seeds: 8
steps: 200
