MODELS = {}


def generate(spec):
    return {}
