"""Install the plugin, check it and verify it."""
