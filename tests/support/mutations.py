"""Seeded damage to JSON values."""

_WRONG = (None, True, -1, 1e308, 10**30, "", "x", [], [None], [[]], {}, {"type": []})


def mutated(value, chance):
    """A copy in which one field, at any depth, is gone or has a wrong value."""
    if not isinstance(value, (dict, list)) or not value or chance.random() < 0.1:
        return chance.choice(_WRONG)
    copy = value.copy()
    key = chance.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if chance.random() < 0.15:
        del copy[key]
    else:
        copy[key] = mutated(copy[key], chance)
    return copy
