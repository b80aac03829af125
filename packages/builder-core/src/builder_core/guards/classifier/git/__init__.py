"""What a git command sends."""
