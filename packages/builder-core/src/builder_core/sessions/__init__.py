"""One view of the agent sessions of every harness."""
