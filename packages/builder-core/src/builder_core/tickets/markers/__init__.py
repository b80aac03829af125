"""Marker commits: empty commits that say that a step ran."""
