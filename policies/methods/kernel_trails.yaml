format: 1
description: PIBT on a cost-to-go that pheromones bend into lanes.
view: central
parameters:
  ageing: A waiting job rises a priority class every so many steps.
  strict_order: Whether jobs go strictly by deadline in a backlog too, however far they are.
  guide: The cost-to-go that agents follow, `hops`, `trails` or `semantic`.
  inquiry_guide: The same for agents on an inquiry.
  refresh: The steps between two searches of a weighted guide.
  trails: The weights of the `trails` guide.
  context: The weights of the `semantic` guide, by name.
  nearest_first: Whether agents of one priority go in order of the moves that they have left.
  traffic: Whether it has traffic control. `false` gives the router as published.
  jam_patience: The steps without headway before an agent is escorted.
guarantees: [collision_free, deadlock_free]
weaknesses:
  - Lanes take some tens of steps to form, and lag behind a sudden change of traffic.
  - Every agent holds a table the size of the floor, up to 1 GiB in all. A larger fleet shares one, and gains less.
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
  Priority is inherited down a chain of any length.:
    tests/routing/test_routers.py::test_pibt_pushes_a_chain_of_any_length
  Two agents change order in a dead end.:
    tests/routing/test_routers.py::test_pibt_swaps_two_agents_in_a_dead_end
  Idle agents yield.:
    tests/routing/test_routers.py::test_idle_agents_yield
  Traffic sorts itself into lanes.:
    tests/search/test_trails.py::test_traffic_sorts_itself_into_lanes
  It beats plain PIBT in a crowd and matches it alone.:
    tests/search/test_trails.py::test_trails_beat_plain_pibt_in_a_crowd_and_match_it_alone
