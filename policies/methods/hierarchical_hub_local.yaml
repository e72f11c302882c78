format: 1
description: A hub hands jobs to regions, whose controllers assign to the nearest.
view: local
parameters:
  ablate: A mechanism to switch off.
  assign_by: How a controller picks an agent, by `rotation` or by `cost`.
  timeout: The steps without an acknowledgement after which a job goes elsewhere.
  traffic: Whether its right of way has traffic control. `false` gives plain PIBT.
  jam_patience: The steps without headway before an agent is escorted.
guarantees: [deadlock_free]
weaknesses:
  - While the hub is down, a job leaves its region only once that has had no free agent for `timeout` steps.
  - A job needs four messages in a row to get through, and a lost one costs a whole timeout.
  - An agent whose destination a crashed agent fills waits there for good.
faults: [AGENT-STALL, AGENT-CRASH, DOOR-CLOSE, ZONE-FREEZE, DEVICE-FAIL, TOKEN-REVOKE,
  COMMS-DELAY, COMMS-DROP, COMMS-REORDER, NET-PARTITION, HUB-CRASH, ID-SPOOF, REPLAY, COMMS-POISON]
mechanisms:
  regions: {showcase: districts, metric: "service_time_mean:min"}
  handoffs: {showcase: districts, metric: "service_time_mean:min"}
fidelity:
  A controller assigns to the nearest.:
    tests/methods/local/test_hierarchy.py::test_local_assigns_to_the_nearest
  A job goes to its own region, or else the nearest.:
    tests/methods/local/test_hierarchy.py::test_a_job_goes_to_its_own_region_or_else_the_nearest
  A lost handoff goes elsewhere after its deadline.:
    tests/methods/local/test_hierarchy.py::test_a_lost_handoff_goes_elsewhere_after_its_deadline
  A region does its own jobs while the hub is down.:
    tests/methods/local/test_hierarchy.py::test_a_region_does_its_own_jobs_while_the_hub_is_down
  No job is lost or done twice.:
    tests/methods/local/test_hierarchy.py::test_no_job_is_lost_or_done_twice_on_a_bad_network
