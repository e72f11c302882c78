format: 1
description: Agents agree by Paxos, under rotating leaders, on who takes which job.
view: local
parameters:
  ablate: A mechanism to switch off.
  max_rounds: The most rounds of asking in a step.
  max_term: The longest that a term can grow, in steps.
  traffic: Whether its right of way has traffic control. `false` gives plain PIBT.
  jam_patience: The steps without headway before an agent is escorted.
guarantees: [deadlock_free]
budgets:
  rounds_max: max_rounds
  slots_decided_twice: 0
weaknesses:
  - Without a connected majority no job is given out, and agents take only work in sight.
  - A decision takes five messages in a row, so delay and loss slow it more than any other method.
  - Paxos assumes honest messages; only the signed bus keeps forgeries from deciding a slot twice.
  - An agent whose destination a crashed agent fills waits there for good.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE,
  COMMS-DELAY, COMMS-DROP, COMMS-REORDER, NET-PARTITION, HUB-CRASH, ID-SPOOF, COMMS-POISON]
mechanisms:
  agreement: {showcase: campus, metric: "moves_empty:min"}
fidelity:
  Each step is a term, and leaders rotate.:
    tests/methods/local/test_paxos.py::test_on_a_good_network_each_step_is_a_term_and_leaders_rotate
  No slot is decided two ways.:
    tests/methods/local/test_paxos.py::test_no_slot_is_decided_two_ways
  That takes the quorum.:
    tests/methods/local/test_paxos.py::test_without_the_quorum_check_slots_are_decided_two_ways
  A minority decides nothing.:
    tests/methods/local/test_paxos.py::test_a_minority_decides_nothing_and_keeps_its_digest
  A connected majority decides within the bound.:
    tests/methods/local/test_paxos.py::test_a_connected_majority_decides_within_the_bound
  The next leader finishes what a crashed one had begun.:
    tests/methods/local/test_paxos.py::test_the_next_leader_finishes_what_a_crashed_one_had_begun
  An undecided term doubles the next.:
    tests/methods/local/test_paxos.py::test_an_undecided_term_is_followed_by_one_twice_as_long
