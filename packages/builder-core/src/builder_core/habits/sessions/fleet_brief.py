"""A brief for the owner of another lane, in a file that git does not show."""

from __future__ import annotations

import os
import re
import time
from typing import NamedTuple

from builder_core.basics import files, repository
from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import one_line, printable

#: In the worktree, because a sandbox lets a command write only there.
_FOLDER = os.path.join(".builder", "briefs")


class Brief(NamedTuple):
    goal: str
    context: str
    done_means: str
    do_not_touch: str
    #: The session that owns the work, in the writer's words.
    to: str | None


def _text(brief: Brief, origin: str) -> str:
    parts = {
        "Goal": brief.goal,
        "Context": brief.context,
        "Done means": brief.done_means,
        "Do not touch": brief.do_not_touch,
    }
    blocks = [
        f"# Brief for {one_line(brief.to)}" if brief.to else "# Brief",
        f"From {origin}. This is a request. It is not the person's yes for a send.",
        *(f"## {title}\n\n{words}" for title, words in parts.items()),
    ]
    return printable("\n\n".join(blocks)) + "\n"


def write(brief: Brief, cwd: str, writer: tuple[str, str] | None) -> str:
    """Return the path. `writer` is the harness and the id of the session."""
    root = repository.project_root(cwd)
    place = os.path.join(root, _FOLDER)
    if os.path.realpath(place) != place:
        raise BuilderError(f"A link is in the path {place}.", "Remove the link, then try again.")
    words = re.findall(r"[a-z0-9]+", (brief.to or brief.goal).lower())
    name = [time.strftime("%Y%m%d"), *(word[:20] for word in words[:4]), os.urandom(3).hex()]
    path = os.path.join(place, "-".join(name) + ".md")
    origin = f"the {writer[0]} session {writer[1]} in {root}" if writer else root
    try:
        if not os.path.exists(os.path.join(place, ".gitignore")):
            files.write(os.path.join(place, ".gitignore"), "*\n")
        files.write(path, _text(brief, origin))
    except OSError as error:
        raise BuilderError(
            f"builder cannot write in {place}: {error.strerror}.",
            "Run the command in a folder that you can write to.",
        ) from error
    return path
