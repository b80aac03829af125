"""The git gates: checks that hold for every harness, and for people too."""
