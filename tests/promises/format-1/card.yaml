format: 1
description: Goes straight there.
view: central
guarantees: [collision_free]
faults: [AGENT-STALL]
