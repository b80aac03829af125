def to_cents(amount):
    """A typed amount, such as "19.99", in cents."""
    return int(float(amount) * 100)
