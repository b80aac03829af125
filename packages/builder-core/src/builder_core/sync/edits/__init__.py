"""Change builder's entries in a file, and keep each other byte."""
