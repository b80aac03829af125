"""Decisions, the code that they are about, and the way back from that code to its reasons."""
