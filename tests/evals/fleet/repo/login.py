def next_page(asked_for):
    """The page to show after a sign-in: the one that the owner asked for."""
    return asked_for or "/"
