"""One module per hook event. Each calls the habits and returns a verdict."""
