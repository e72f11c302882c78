"""Running a method in a world: the step, the run, its record and its metrics."""
