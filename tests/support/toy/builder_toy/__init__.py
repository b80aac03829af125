"""The adapter of a toy harness. It is as small as `builder dev eval` allows."""
