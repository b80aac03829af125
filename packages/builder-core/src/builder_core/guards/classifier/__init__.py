"""Say what a call sends off this machine, and where to."""
