"""Messages to the person, to a teammate and to a room."""
