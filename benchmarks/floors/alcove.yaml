palace:
  grid: ['...', '@.@']
agents:
  start: ['0,0', '2,0']
  goals: ['2,0', '0,0']
