format: 1
description: Nearest free agent, earliest deadline first, and priority inheritance with backtracking.
view: central
parameters:
  ageing: A waiting job rises a priority class every so many steps.
guarantees: [collision_free]
weaknesses:
  - It looks one step ahead, so it walks into crowds that a window would avoid.
  - It can stall where rooms hold one agent and dead ends leave no room to pass.
  - A job stays with the agent that was nearest when it was offered, even if a nearer one comes free.
  - All depends on one planner and its link to the agents.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE]
