"""A team's pack on this machine: its revisions, the log of adoptions and the pin."""
