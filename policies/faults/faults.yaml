# The faults that a scenario or --fault can name.
#   targets  what `at` names
#   window   when it is on by default, as shares of the run; all of it, if left out
#   share    how many of the possible targets it strikes at intensity 1, when `at` names none
format: 1
faults:
  INJ-AGENT-STALL-001:
    effect: Each step, an agent stalls for 2 to 5 steps with a chance of intensity / 10.
    targets: agents
  INJ-AGENT-CRASH-001:
    effect: Agents stop for good where they stand, and their jobs return to the pool.
    targets: agents
    window: [0.2, 0.6]
    share: 0.2
  INJ-DOOR-CLOSE-001:
    effect: Doors and tunnels close, or on a floor without any, some halls. A named place loses all its edges.
    targets: nodes
    window: [0.3, 0.6]
  INJ-ZONE-FREEZE-001:
    effect: Zones refuse work. Agents may still pass through.
    targets: zones
    window: [0.3, 0.6]
    share: 0.5
  INJ-DEVICE-FAIL-001:
    effect: Devices start nothing. A run that is under way finishes.
    targets: devices
    window: [0.3, 0.6]
  INJ-TOKEN-REVOKE-001:
    effect: Agents' tokens are withdrawn.
    targets: agents
    window: [0.3, 0.6]
