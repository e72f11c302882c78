format: 1
description: Each agent makes for any job that it knows, and sends nothing.
view: local
parameters:
  traffic: Whether its right of way has traffic control. `false` gives plain PIBT.
  jam_patience: The steps without headway before an agent is escorted.
guarantees: [deadlock_free]
weaknesses:
  - It heeds neither distance nor urgency.
  - Several agents make for the same job, and all but one waste the trip.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE,
  COMMS-DELAY, COMMS-DROP, NET-PARTITION]
fidelity:
  It draws a job by the seed, and keeps to it.:
    tests/methods/local/test_baselines.py::test_random_draws_a_job_by_the_seed_and_keeps_to_it
