"""Graded runs of an agent on fixtures, and the support claims that rest on them."""
