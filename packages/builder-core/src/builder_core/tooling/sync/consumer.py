"""A repository that names a team's pack."""

from __future__ import annotations

from builder_core.basics import repository
from builder_core.basics.errors import BuilderError
from builder_core.habits.team import hold
from builder_core.habits.team.adoptions import Adoption, Log
from builder_core.habits.team.store import Store
from builder_core.tooling.sync import pack, sources
from builder_core.tooling.sync.pack import Pack
from builder_core.tooling.sync.sources import Setup
from builder_core.tooling.sync.spec import Team


def repository_at(folder: str) -> repository.Repository:
    repo = repository.find(folder)
    if repo is None:
        raise BuilderError(f"{folder} is not in a git repository.", "Run `git init` there first.")
    return repo


class Consumer:
    def __init__(self, root: str, own: Setup, team: Team) -> None:
        self.repo, self.own, self.team = repository_at(root), own, team
        self.log, self.store = Log(self.repo, team.url, team.ref), Store(self.repo)
        self._packs: dict[str, Pack] = {}

    def pack(self, revision: str) -> Pack:
        if revision not in self._packs:
            self._packs[revision] = Pack(self.store.folder(revision))
        return self._packs[revision]

    def setup(self, revision: str, approved: str) -> Setup:
        return sources.chosen(pack.merged(self.own, self.pack(revision), self.pack(approved)))

    def adoption(self, held: str | None) -> Adoption:
        found = self.log.in_force(held)
        if found is None:
            raise BuilderError("The team's pack is not installed.", "Run `builder team install`.")
        return found

    def setup_in_force(self) -> Setup:
        adoption = self.adoption(hold.revision(self.repo))
        return self.setup(adoption.revision, adoption.approved)

    def waiting(self, adoption: Adoption) -> list[str]:
        """The commands that the next explicit install would change."""
        return pack.changed_commands(self.pack(adoption.approved), self.pack(adoption.revision))
