# Who may do what. The first role is the one that agents have unless a scenario says otherwise.
format: 1
roles:
  runner:
    actions: [move, carry, queue, read]
    # zones: [front, back]        # where it may go; everywhere, if left out
  analyst:
    actions: [move, carry, queue, read, start]
    tokens:
      - type: restricted_entry    # also: start, end (steps) and uses
