format: 1
description: Sealed bids over the bus, earliest deadline first, and each agent's own shortest path.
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
  guide: The cost-to-go that agents follow, `hops`, `trails` or `semantic`.
  inquiry_guide: The same for agents on an inquiry.
  refresh: The steps between two searches of a weighted guide.
  trails: The weights of the `trails` guide.
  context: The weights of the `semantic` guide, by name.
  traffic: Whether it has traffic control. `false` gives the router as published.
  jam_patience: The steps without headway before an agent is escorted.
guarantees: [deadlock_free]
budgets:
  bids_max: max_bids
weaknesses:
  - Its plans collide, and it relies on the shield to hold them.
  - In a hall, agents that meet head on part only by random sidesteps.
  - All depends on one planner and its link to the agents.
  - A job needs four messages in a row to get through, so loss and delay hurt more than with `greedy`.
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
  An agent takes its shortest path, and sidesteps after a hold.:
    tests/routing/test_routers.py::test_direct_takes_its_shortest_path_and_sidesteps_after_a_hold
