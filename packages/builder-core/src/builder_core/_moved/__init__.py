"""The module paths and names of earlier releases. Nothing else in builder imports this."""
