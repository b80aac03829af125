"""`builder handoff`: a brief for the next agent, from the transcript, the ledger and git."""
