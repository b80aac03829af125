"""All that a port imports from builder."""
