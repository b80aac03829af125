"""Whether a harness's sandbox holds this command."""

from __future__ import annotations

import os

from builder_core.basics import paths, registry


def is_inside() -> bool:
    """No variable proves it. An agent's command that cannot write builder's state is in one."""
    place = paths.home()
    while not os.path.exists(place):
        place = os.path.dirname(place)
    return not (os.path.isdir(place) and os.access(place, os.W_OK)) and bool(registry.marked())
