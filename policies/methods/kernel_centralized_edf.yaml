format: 1
description: Nearest free agent and earliest deadline first; each agent takes its own shortest path.
view: central
parameters:
  ageing: A waiting job rises a priority class every so many steps.
weaknesses:
  - Its plans collide, and it relies on the shield to hold them.
  - Agents that meet head on part only by random sidesteps, which is slow in corridors.
  - A job stays with the agent that was nearest when it was offered, even if a nearer one comes free.
  - All depends on one planner and its link to the agents.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE]
