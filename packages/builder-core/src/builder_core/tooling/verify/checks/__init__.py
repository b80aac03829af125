"""The checks of `builder verify`, one module per habit."""
