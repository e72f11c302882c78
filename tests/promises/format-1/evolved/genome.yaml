# Genome 0.0, the best of generation 0.
format: 1
claims:
  priority: 5.0
  waiting: 1.0
  length: 0.0
  spread: 1.5
  loyalty: 2.0
  reach: 2.0
  caution: 2.0
  avoidance: 1.0
zones: {}
