"""Read the lines that a git patch adds."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

#: With these options, no setting of the person's changes what git prints.
PLAIN = [
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--ignore-submodules=none",
]
PATCH = [*PLAIN, "-p", "-U0", "-M", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"]


class Hunk(NamedTuple):
    path: str
    #: The number of its first line.
    first: int
    #: A line that some parent has is empty.
    text: str


def path_of(name: str) -> str:
    """A path as a header of a patch gives it."""
    name = name.removesuffix("\t")
    if name.startswith('"'):  # git writes it as a C string
        return os.fsdecode(os.fsencode(name[1:-1]).decode("unicode_escape").encode("latin-1"))
    return name


def hunks(patch: str) -> Iterator[Hunk]:
    path, first, parents = "", 0, 0
    lines: list[str] = []
    for line in [*patch.split("\n"), "diff "]:
        if line.startswith(("diff ", "@@")):
            if lines:
                yield Hunk(path, first, "\n".join(lines))
            header = re.match(r"@(@+) [^+]*\+(\d+)", line)
            parents, first = (len(header[1]), int(header[2])) if header else (0, 0)
            lines = []
        elif not parents:
            path = path_of(line[4:]).removeprefix("b/") if line.startswith("+++ ") else path
        elif "-" not in line[:parents] and not line.startswith("\\"):
            lines.append(line[parents:] if line.startswith("+" * parents) else "")
