"""From plans to moves, as time and room allow."""
