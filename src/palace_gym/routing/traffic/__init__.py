"""Traffic control, which every router can be given: topology, admission and the escort."""
