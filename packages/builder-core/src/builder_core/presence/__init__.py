"""Which agent sessions are live, and what each one does now."""
