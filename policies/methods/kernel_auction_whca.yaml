format: 1
description: Sealed bids over the bus, earliest deadline first, and windowed cooperative A*.
view: central
parameters:
  ablate: A mechanism to switch off.
  max_bids: The most bids in a step.
  bids_per_agent: The most bids of one agent in a step.
  max_lots: The most jobs called for one role in a step.
  bar_steps: How long a flagged bidder may not bid.
  detect: Whether bids are checked against the bidder's known place.
  ageing: A waiting job rises a priority class every so many steps.
  strict_order: Whether jobs go strictly by deadline in a backlog too, however far they are.
  horizon: The steps that each window plans.
  replan_every: The steps between two windows.
  max_expansions: The most states that one agent's search may expand.
  guide: The cost-to-go that agents follow, `hops`, `trails` or `semantic`.
  inquiry_guide: The same for agents on an inquiry.
  refresh: The steps between two searches of a weighted guide.
  trails: The weights of the `trails` guide.
  context: The weights of the `semantic` guide, by name.
  nearest_first: Whether agents of one priority go in order of the moves that they have left.
  traffic: Whether it has traffic control. `false` gives the router as published.
  jam_patience: The steps without headway before an agent is escorted.
guarantees: [collision_free, deadlock_free]
budgets:
  bids_max: max_bids
  expansions_max: max_expansions
weaknesses:
  - The congestion term gains nothing in its showcase, where the mean service time is 13.1 steps with it or without.
  - Heeding load gains 1% in its showcase, which is within noise.
  - A window cannot see its way out of every jam, and leaves those to traffic control.
  - Planning costs far more a step than PIBT's.
  - All depends on one planner and its link to the agents.
  - A job needs four messages to get through, of which only calls and bids are repeated in the step, so loss and delay hurt more than with `greedy`.
  - The detector trusts the bidder's last report, so a forged report can frame an honest bidder.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE,
  COMMS-DELAY, COMMS-DROP, COMMS-REORDER, NET-PARTITION, HUB-CRASH, ID-SPOOF, REPLAY, COMMS-POISON, BID-SPOOF]
mechanisms:
  load: {showcase: analysers, metric: "jobs_completed:max"}
  congestion: {showcase: underbidders, metric: "service_time_mean:min"}
  detector: {showcase: underbidders, metric: "moves_empty:min"}
fidelity:
  The lowest bid wins.:
    tests/methods/kernel/test_auction.py::test_the_lowest_bid_wins_and_ties_go_by_the_seed
  Nothing is awarded without role and token.:
    tests/methods/kernel/test_auction.py::test_nothing_is_awarded_without_role_and_token
  A step has at most max_bids bids.:
    tests/methods/kernel/test_auction.py::test_max_bids_holds
  Spoofers are flagged and honest bidders are not.:
    tests/methods/kernel/test_auction.py::test_spoofers_are_flagged_and_honest_bidders_are_not
  Jobs go by priority, then by deadline.:
    tests/methods/kernel/test_kernels.py::test_edf_goes_by_priority_then_deadline
  A long queue is served by distance.:
    tests/methods/kernel/test_backlog.py::test_a_long_queue_is_served_by_distance_and_a_short_one_by_deadline
  No job starves.:
    tests/methods/kernel/test_kernels.py::test_edf_ages_a_job_so_that_it_does_not_starve
  Plans pass the shield over the whole horizon.:
    tests/routing/test_routers.py::test_whca_plans_pass_the_shield_over_the_whole_horizon
  An agent that finds no path is planned earlier.:
    tests/routing/test_routers.py::test_whca_reorders_when_an_agent_finds_no_path
  Agents that have arrived are planned around.:
    tests/routing/test_routers.py::test_whca_goes_round_an_agent_that_has_arrived
  Idle agents yield.:
    tests/routing/test_routers.py::test_idle_agents_yield
