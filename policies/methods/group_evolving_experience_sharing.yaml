format: 1
description: Groups claim jobs and choose ways by an evolved genome, and share summaries of their experience.
view: local
parameters:
  ablate: A mechanism to switch off.
  genome: A file from `palace evolve`, its keys, or a list that the groups take in turn. By default, the first genome.
  use_zones: Whether the genome's weights for zones count. Turn it off on another floor.
  groups: How many groups there are. Agent k is in group k mod this.
  share_every: The steps between two exchanges of summaries.
  max_candidates: How many of the announced jobs an agent weighs.
  traffic: Whether its right of way has traffic control. `false` gives plain PIBT.
  jam_patience: The steps without headway before an agent is escorted.
guarantees: [deadlock_free]
budgets:
  summaries_per_channel_max: 1
weaknesses:
  - Sharing gains nothing in its showcase, where 1,501 jobs are completed with it or without.
  - Nobody says which job it is heading for, so several may go for the same one.
  - A genome fits the floor, the load and the metric that it evolved on, and gives up whatever that metric ignores.
  - A zone's weight chooses among jobs and among equally short ways. It never buys a detour.
  - An agent whose destination a crashed agent fills waits there for good.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE,
  COMMS-DELAY, COMMS-DROP, COMMS-REORDER, NET-PARTITION, ID-SPOOF, REPLAY]
mechanisms:
  sharing: {showcase: palace-small, metric: "jobs_completed:max"}
fidelity:
  A genome's zone weights choose the way.:
    tests/methods/local/test_evolving_groups.py::test_zone_weights_choose_the_way
  Each group claims by its own genome.:
    tests/methods/local/test_evolving_groups.py::test_each_group_claims_by_its_own_genome
  Only summaries cross the bus.:
    tests/methods/local/test_evolving_groups.py::test_only_summaries_cross_the_bus
  One group learns from another's summary.:
    tests/methods/local/test_evolving_groups.py::test_a_group_avoids_a_zone_that_only_another_has_been_slow_in
  Each generation evaluates every genome.:
    tests/study/evolution/test_evolution.py::test_every_genome_is_scored_by_real_runs
  The best are kept, and the rest are recombined and mutated from them.:
    tests/study/evolution/test_evolution.py::test_the_best_live_on_and_the_rest_descend_from_them
  A checkpoint resumes exactly.:
    tests/study/evolution/test_evolution.py::test_a_resumed_evolution_equals_an_unbroken_one
