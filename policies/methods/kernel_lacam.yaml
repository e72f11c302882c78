format: 1
description: A whole plan by LaCAM, refined in small groups, while every goal is fixed. With jobs it runs as PIBT.
view: central
parameters:
  ageing: A waiting job rises a priority class every so many steps.
  strict_order: Whether jobs go strictly by deadline in a backlog too, however far they are.
  effort: How long it refines a plan; 0 keeps the first. Above 1 it also searches longer for one.
  guide: The cost-to-go that agents follow under PIBT, `hops`, `trails` or `semantic`.
  inquiry_guide: The same for agents on an inquiry.
  refresh: The steps between two searches of a weighted guide.
  trails: The weights of the `trails` guide.
  context: The weights of the `semantic` guide, by name.
  nearest_first: Whether agents of one priority go in order of the moves that they have left.
  traffic: Whether it has traffic control while it runs as PIBT.
  jam_patience: The steps without headway before an agent is escorted.
guarantees: [collision_free, deadlock_free]
weaknesses:
  - It runs as PIBT while anyone has a job or makes for a charger, and on a floor with blocks or lifts that can refuse an agent.
  - When a fault voids the plan it plans again, with less effort if the last plan was recent, and runs as PIBT until it has one.
  - It plans no turns, so where they take time the agents keep the plan's order and arrive later than planned.
  - Its commands hold one step. Over a late or lossy link agents stray from the plan, and it may do worse than PIBT.
  - Only a small problem can be shown to be unsolvable. On a larger one the search ends with its budget, and PIBT takes over.
  - A job stays with the agent that was nearest when it was offered, even if a nearer one comes free.
  - All depends on one planner and its link to the agents.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE,
  COMMS-DELAY, COMMS-DROP, COMMS-REORDER, NET-PARTITION, HUB-CRASH, ID-SPOOF, REPLAY, COMMS-POISON]
fidelity:
  It solves every small problem that has a solution, and says so of the others.:
    tests/routing/test_lacam.py::test_it_agrees_with_exhaustive_search
  More effort gives a cheaper plan.:
    tests/routing/test_lacam.py::test_refinement_lowers_the_cost
  It plans again when a fault voids the plan.:
    tests/routing/test_lacam.py::test_it_plans_again_after_a_fault
  With jobs it is PIBT.:
    tests/routing/test_lacam.py::test_with_jobs_it_is_pibt
