"""Small parts that every other layer uses. Standard library only."""
