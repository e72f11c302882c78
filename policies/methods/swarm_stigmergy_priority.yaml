format: 1
description: Agents take work in sight, else climb the zones' scent of work, and use no messages.
view: local
parameters:
  ablate: A mechanism to switch off.
  diffusion: The share of a zone's scent that reaches its neighbours.
  wander: The chance that an agent ignores the scent and patrols anywhere.
  traffic: Whether its right of way has traffic control. `false` gives plain PIBT.
  jam_patience: The steps without headway before an agent is escorted.
guarantees: [deadlock_free]
weaknesses:
  - It takes near work before urgent work that is out of sight.
  - Scent says only which zone, so a lone job on a large floor is found late.
  - Neighbours make for the same job, and the shield refuses all but one.
  - An agent whose destination a crashed agent fills waits there for good.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE]
mechanisms:
  scent: {showcase: rounds, metric: "jobs_completed:max"}
fidelity:
  It neither sends nor reads messages.:
    tests/methods/local/test_stigmergy.py::test_its_actions_are_the_same_with_the_network_cut
  Waiting work leaves a scent, by priority, that decays.:
    tests/methods/local/test_stigmergy.py::test_waiting_work_leaves_a_scent_by_priority_that_decays
  Agents climb the gradient.:
    tests/methods/local/test_stigmergy.py::test_an_agent_climbs_the_scent_to_work_that_it_cannot_sense
  They patrol, and wait in a frozen zone.:
    tests/methods/local/test_stigmergy.py::test_an_agent_patrols_without_scent_and_waits_in_a_frozen_zone
