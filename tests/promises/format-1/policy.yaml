format: 1
roles:
  porter: {actions: [move, carry, queue, read]}
  keeper: {actions: [move, carry, queue, read, start], tokens: [{type: key}]}
