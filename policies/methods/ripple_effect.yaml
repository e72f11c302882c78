format: 1
description: Intents and bounds spread from neighbour to neighbour, and fade; there is no planner.
view: local
parameters:
  ablate: A mechanism to switch off.
  rounds: The rounds of messages in a step.
  fade: The share of its strength that news keeps at each edge.
  memory: The share that it keeps each step.
  max_candidates: How many of the announced jobs an agent weighs.
  traffic: Whether its right of way has traffic control. `false` gives plain PIBT.
  jam_patience: The steps without headway before an agent is escorted.
guarantees: [deadlock_free]
budgets:
  messages_per_agent_round_max: 4
weaknesses:
  - An agent knows of one jam at a time, and learns of it only near those who stand in it.
  - News needs a chain of neighbours, so on a sparse floor rivals learn of each other late.
  - It takes a bound on trust, so an underbidder turns others away.
  - An agent whose destination a crashed agent fills waits there for good.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE,
  COMMS-DELAY, COMMS-DROP, COMMS-REORDER, NET-PARTITION, REPLAY, BID-SPOOF]
mechanisms:
  bounds: {showcase: short-range, metric: "moves_empty:min"}
  congestion: {showcase: two-doors, metric: "jobs_completed:max"}
fidelity:
  News travels one edge a round, and fades.:
    tests/methods/local/test_ripple.py::test_news_travels_one_edge_a_round_and_fades
  It goes to neighbours only.:
    tests/methods/local/test_ripple.py::test_news_does_not_cross_a_gap
  Rival claims go to priority, then cost, then id.:
    tests/methods/local/test_ripple.py::test_rival_claims_go_to_priority_then_cost_then_id
  News of a jam sends agents another way.:
    tests/methods/local/test_ripple.py::test_news_of_a_jam_sends_agents_round_by_the_other_door
  Its messages can be signed.:
    tests/methods/local/test_ripple.py::test_it_works_on_the_signed_bus_as_on_the_plain_one
