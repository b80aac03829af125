"""Past agent sessions, played through the guard and the stop gate."""
