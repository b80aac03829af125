"""What the client of a code host sends."""
