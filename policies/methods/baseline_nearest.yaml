format: 1
description: Each agent makes for the nearest job that it knows, and sends nothing.
view: local
parameters:
  traffic: Whether its right of way has traffic control. `false` gives plain PIBT.
  jam_patience: The steps without headway before an agent is escorted.
guarantees: [deadlock_free]
weaknesses:
  - It takes near work before urgent work.
  - Several agents make for the same job, and all but one waste the trip.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE,
  COMMS-DELAY, COMMS-DROP, NET-PARTITION]
fidelity:
  It takes the nearest job that it knows.:
    tests/methods/local/test_baselines.py::test_nearest_takes_the_nearest_job_however_urgent_another_is
