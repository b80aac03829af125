"""What all commands share: the table of routes, options and output."""
