"""Saves of work that exists nowhere else, and the way back to it."""
