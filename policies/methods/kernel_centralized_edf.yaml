format: 1
description: Nearest free agent and earliest deadline first; each agent takes its own shortest path.
view: central
parameters:
  ageing: A waiting job rises a priority class every so many steps.
  strict_order: Whether jobs go strictly by deadline in a backlog too, however far they are.
  guide: The cost-to-go that agents follow, `hops`, `trails` or `semantic`.
  inquiry_guide: The same for agents on an inquiry.
  refresh: The steps between two searches of a weighted guide.
  trails: The weights of the `trails` guide.
  context: The weights of the `semantic` guide, by name.
  traffic: Whether it has traffic control. `false` gives the router as published.
  jam_patience: The steps without headway before an agent is escorted.
guarantees: [deadlock_free]
weaknesses:
  - Its plans collide, and it relies on the shield to hold them.
  - In a hall, agents that meet head on part only by random sidesteps.
  - A job stays with the agent that was nearest when it was offered, even if a nearer one comes free.
  - All depends on one planner and its link to the agents.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE,
  COMMS-DELAY, COMMS-DROP, COMMS-REORDER, NET-PARTITION, HUB-CRASH, ID-SPOOF, REPLAY, COMMS-POISON]
fidelity:
  Each job in turn goes to the nearest permitted agent.:
    tests/methods/kernel/test_kernels.py::test_greedy_gives_each_job_in_turn_to_the_nearest_permitted_agent
  Jobs go by priority, then by deadline.:
    tests/methods/kernel/test_kernels.py::test_edf_goes_by_priority_then_deadline
  A long queue is served by distance.:
    tests/methods/kernel/test_backlog.py::test_a_long_queue_is_served_by_distance_and_a_short_one_by_deadline
  No job starves.:
    tests/methods/kernel/test_kernels.py::test_edf_ages_a_job_so_that_it_does_not_starve
  An agent takes its shortest path, and sidesteps after a hold.:
    tests/routing/test_routers.py::test_direct_takes_its_shortest_path_and_sidesteps_after_a_hold
