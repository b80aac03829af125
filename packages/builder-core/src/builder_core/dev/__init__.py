"""The maintainers' commands. An installed plugin has none of this."""
