"""The text that starts each agent session."""
