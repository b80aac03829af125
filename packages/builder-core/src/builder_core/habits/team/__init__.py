"""A team's hooks, and its pack on this machine: revisions, the log of adoptions, the hold."""
