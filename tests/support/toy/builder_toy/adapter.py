NAME, TITLE, PROGRAMS = "toy", "Toy", ("toy",)


def render(event, verdict):
    return ""
