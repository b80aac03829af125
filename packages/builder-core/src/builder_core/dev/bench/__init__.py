"""Speed and memory, measured against the targets."""
