format: 1
description: Nearest free agent, earliest deadline first, and windowed cooperative A*.
view: central
parameters:
  ageing: A waiting job rises a priority class every so many steps.
  horizon: The steps that each window plans.
  replan_every: The steps between two windows.
  max_expansions: The most states that one agent's search may expand.
  jam_patience: The steps without headway before PIBT moves the team for one window.
guarantees: [collision_free]
budgets:
  expansions_max: max_expansions
weaknesses:
  - A window cannot see its way out of every jam, and leaves those to PIBT.
  - Planning costs far more a step than PIBT's.
  - A job stays with the agent that was nearest when it was offered, even if a nearer one comes free.
  - All depends on one planner and its link to the agents.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE]
