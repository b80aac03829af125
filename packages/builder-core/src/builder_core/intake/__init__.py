"""Sort a tracker's tasks into those that somebody has started and those that nobody has."""
