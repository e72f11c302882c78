"""`group_evolving_experience_sharing`: genomes, how groups work by them, and what they tell each other."""
