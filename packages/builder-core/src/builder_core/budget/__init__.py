"""Whether the usage limits will last."""
