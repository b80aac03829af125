"""The one screen for the person: what waits, the work here, and the live sessions."""
