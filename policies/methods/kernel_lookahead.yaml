format: 1
description: Paths a few steps long on the `trails` guide, with their turns, improved by local search.
view: central
parameters:
  ageing: A waiting job rises a priority class every so many steps.
  strict_order: Whether jobs go strictly by deadline in a backlog too, however far they are.
  effort: How long it searches in each step. More does better and takes longer.
  max_wait: The most steps that an agent should go without coming nearer its target. No limit by default.
  length_weight: In a pool, what a step of a job's own trip costs beside a step of the way to it.
  priority_weight: In a pool, the steps of travel that a priority class is worth.
  waiting_weight: In a pool, the same for each step that a job has waited.
  breadth: In a pool, how many jobs are considered for each free agent.
  max_jobs: In a pool, the most jobs that are considered.
  traffic: Whether it has traffic control. `false` gives the router as published.
  jam_patience: The steps without headway before an agent is escorted. By default 30, and more in a crowd.
guarantees: [collision_free, deadlock_free]
weaknesses:
  - In a dense crowd it serves the agents that are nearest their targets, and others may wait very long unless `max_wait` is set.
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
  A long queue is served by distance.:
    tests/methods/kernel/test_backlog.py::test_a_long_queue_is_served_by_distance_and_a_short_one_by_deadline
  No job starves.:
    tests/methods/kernel/test_kernels.py::test_edf_ages_a_job_so_that_it_does_not_starve
  Its paths never conflict, on any floor.:
    tests/routing/test_lookahead.py::test_paths_never_conflict_on_any_floor
  Its window is long on an open floor, and short in a crowd.:
    tests/routing/test_lookahead.py::test_the_window_follows_the_crowding_and_is_free_of_conflicts_throughout
  Turns count in the choice of a route.:
    tests/routing/test_lookahead.py::test_it_takes_the_route_with_fewer_turns
  Local search raises throughput.:
    tests/routing/test_lookahead.py::test_more_effort_does_better_and_the_default_beats_trails
  A setting bounds the longest wait.:
    tests/routing/test_lookahead.py::test_max_wait_bounds_the_longest_wait
  From a pool it takes the short jobs.:
    tests/routing/test_lookahead.py::test_from_a_pool_it_takes_the_short_jobs
