"""Plans for one-shot problems: LaCAM finds one, and replanning small groups refines it."""
