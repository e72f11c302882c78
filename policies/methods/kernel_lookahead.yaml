format: 1
description: Paths a few steps long on the `trails` guide, with their turns, improved by local search.
view: central
parameters:
  ageing: A waiting job rises a priority class every so many steps.
  effort: How long it searches in each step. More does better and takes longer.
  traffic: Whether it has traffic control. `false` gives the router as published.
  jam_patience: The steps without headway before an agent is escorted.
guarantees: [collision_free, deadlock_free]
weaknesses:
  - In a dense crowd it serves the agents that are nearest their targets, and others may wait very long.
  - It plans turns only where all bends are square, and a move and a quarter turn each take one step.
  - Lanes take some tens of steps to form, and lag behind a sudden change of traffic.
  - All depends on one planner and its link to the agents.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE,
  COMMS-DELAY, COMMS-DROP, COMMS-REORDER, NET-PARTITION, HUB-CRASH, ID-SPOOF, REPLAY, COMMS-POISON]
fidelity:
  Each job in turn goes to the nearest permitted agent.:
    tests/methods/kernel/test_kernels.py::test_greedy_gives_each_job_in_turn_to_the_nearest_permitted_agent
  Jobs go by priority, then by deadline.:
    tests/methods/kernel/test_kernels.py::test_edf_goes_by_priority_then_deadline
  No job starves.:
    tests/methods/kernel/test_kernels.py::test_edf_ages_a_job_so_that_it_does_not_starve
  Its paths never conflict, on any floor.:
    tests/routing/test_lookahead.py::test_paths_never_conflict_on_any_floor
