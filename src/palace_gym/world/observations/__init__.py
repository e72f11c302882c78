"""What a learning agent is shown: a row of numbers, and a mask over its actions."""
