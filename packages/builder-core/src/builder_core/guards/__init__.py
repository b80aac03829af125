"""Hold each call that needs a send rule or the person's yes."""
