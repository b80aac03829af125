"""Which repositories have a code graph, and whether each is still true."""
