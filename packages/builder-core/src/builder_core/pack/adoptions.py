"""The log of adoptions. It is also the state: its last fitting line names the revision in force.

One line is one append, so an install that is killed has adopted a revision or has not.
"""

from __future__ import annotations

import json
import os
import re
import time
from typing import NamedTuple

from builder_core.pack import upkeep
from builder_core.system import files
from builder_core.system.repository import Repository
from builder_core.text import masking, times

COMMIT_ID = re.compile("[0-9a-f]{40}")


class Adoption(NamedTuple):
    at: str
    #: "install", "refresh", "hold" or "lock"
    by: str
    url: str
    ref: str
    #: It gives the guidance and the skills.
    revision: str
    #: The revision of the last explicit install. It gives each command.
    approved: str


def read(repo: Repository) -> list[Adoption]:
    path, found = upkeep.path(repo, upkeep.LOG), []
    for line in files.read(path).split("\n") if os.path.isfile(path) else ():
        try:
            entry = Adoption(*(str(json.loads(line)[key]) for key in Adoption._fields))
        except (ValueError, LookupError, TypeError):  # a line that a full disk cut
            continue
        if COMMIT_ID.fullmatch(entry.revision) and COMMIT_ID.fullmatch(entry.approved):
            found.append(entry)
    return found


class Log:
    """The adoptions from one source."""

    def __init__(self, repo: Repository, url: str, ref: str) -> None:
        self.repo, self.url, self.ref = repo, masking.mask(url), ref
        self.entries = [e for e in read(repo) if (e.url, e.ref) == (self.url, self.ref)]

    def in_force(self, hold: str | None) -> Adoption | None:
        """Until a held revision is adopted, the last one stays."""
        held = [entry for entry in self.entries if entry.revision == hold]
        return next(reversed(held or self.entries), None)

    def last_tip(self) -> str | None:
        """The last revision that came from the branch, and not from a hold."""
        tips = [entry for entry in self.entries if entry.by in ("install", "refresh")]
        return tips[-1].revision if tips else None

    def add(self, by: str, revision: str, approved: str) -> Adoption:
        entry = Adoption(times.to_rfc3339(time.time()), by, self.url, self.ref, revision, approved)
        with open(upkeep.path(self.repo, upkeep.LOG), "a", encoding="utf-8") as file:
            file.write("\n" + json.dumps(entry._asdict()))
        self.entries.append(entry)
        return entry
