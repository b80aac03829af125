from builder_core.harness import defaults
from builder_core.harness.events import Event, Tool

NAME, TITLE, PROGRAMS = "toy", "Toy", ("toy",)
MARKERS, SHARED_HOOKS, ASKS = (), False, True
signs = defaults.signs


def parse(kind, fields):
    """No key of the toy's payload has the word "tool"."""
    return Event(kind, tool=Tool("shell", "run", command=fields["call"]["run"]))


def render(event, verdict):
    return verdict.hold
