def total(lines):
    """The sum of (cents, quantity) pairs."""
    return sum(cents * quantity for cents, quantity in lines)


def discounted(cents, percent):
    return cents - cents * percent // 100
