"""The rules: state, jobs, access, applying actions, views and observations."""
