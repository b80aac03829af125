"""The plugin folder: its spec, its generated files and its install."""
