"""One module for each hook event. Each composes the features and returns a verdict."""
