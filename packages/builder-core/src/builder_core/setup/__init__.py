"""Agent-led setup: facts about this machine, and the one step that they make due."""
