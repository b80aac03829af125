"""A repository that names a team's pack."""

from __future__ import annotations

from difflib import get_close_matches

from builder_core.errors import BuilderError
from builder_core.pack import pin
from builder_core.pack.adoptions import Adoption, Log
from builder_core.pack.store import Store
from builder_core.sync import entries, pack, plan, sources
from builder_core.sync.pack import Pack
from builder_core.sync.plan import Plan
from builder_core.sync.sources import Setup
from builder_core.sync.spec import Spec, Team
from builder_core.sync.wants import WINS
from builder_core.system import repository
from builder_core.text.quoting import quoted

OUTRUN = "The committed files come from a revision of the pack that this clone has not installed."


def not_here(held: str) -> str:
    return f"The pinned revision {held[:12]} of the team's pack is not here yet."


def _unknown(name: str, names: list[str]) -> str:
    """It is no error, because the pack's owners can drop an entry at any time."""
    close = get_close_matches(name.lower(), names, 1)
    fix = f"Write {quoted(close[0])}, or remove it" if close else "Remove it"
    return f'"team.without" names {quoted(name)}, which is no entry of the pack. {fix}.'


def repository_at(folder: str) -> repository.Repository:
    repo = repository.find(folder)
    if repo is None:
        raise BuilderError(f"{folder} is not in a git repository.", "Run `git init` there first.")
    return repo


class Consumer:
    def __init__(self, root: str, own: Setup, team: Team) -> None:
        self.repo, self.own, self.team = repository_at(root), own, team
        self.log, self.store = Log(self.repo, team.url, team.ref), Store(self.repo)
        self.without = [name.strip() for name in team.without]
        self._packs: dict[str, Pack] = {}

    def pack(self, revision: str) -> Pack:
        if revision not in self._packs:
            self._packs[revision] = Pack(self.store.folder(revision), self.without)
        return self._packs[revision]

    def setup(self, revision: str, approved: str) -> Setup:
        setup = pack.merged(self.own, self.pack(revision), self.pack(approved))
        setup.revisions = revision, approved
        names = [*self.pack(revision).names, *self.pack(approved).names]
        setup.pack_notes = [_unknown(name, names) for name in self.without if name not in names]
        return sources.chosen(setup)

    def overrides(self, adoption: Adoption, planned: Plan) -> list[dict[str, str]]:
        """Each entry of the pack that does not hold here as the pack gives it."""
        packs = self.pack(adoption.revision), self.pack(adoption.approved)
        alone = entries.of(pack.merged(Setup(Spec()), *packs))
        here = entries.of(pack.merged(self.own, *packs))
        found = []
        for name in dict.fromkeys([*packs[1].names, *packs[0].names]):
            if name in self.without:
                found.append((name, 'left out by "team.without"'))
            # The repository's guidance only adds to the pack's.
            elif name in alone and name != "guidance" and here.get(name) != alone[name]:
                found.append((name, "replaced by the repository's builder.json"))
        by_hand = dict.fromkeys(note.text for note in planned.notes if WINS in note.text)
        found += [
            (text.partition(WINS)[0].removeprefix("Your own ").strip(), "kept by hand, and wins")
            for text in by_hand
        ]
        return [{"entry": name, "how": how} for name, how in found]

    def is_outrun(self, planned: Plan, ours: tuple[str, str], held: str | None) -> bool:
        """Whether the plan would take the committed files back from a teammate's newer revision."""
        pairs = {pair for theirs in planned.written_from for pair in zip(ours, theirs)}
        return ours != (held, held) and not all(self.store.includes(*pair) for pair in pairs)

    def adoption(self, held: str | None) -> Adoption:
        found = self.log.in_force(held)
        if found is None:
            raise BuilderError("The team's pack is not installed.", "Run `builder team install`.")
        return found

    def plan_in_force(self, renews: bool = False) -> Plan:
        held = pin.revision(self.repo)
        adoption = self.adoption(held)
        if held and held != adoption.revision:
            raise BuilderError(not_here(held), "Run `builder team install`.")
        revisions = adoption.revision, adoption.approved
        planned = plan.make(self.repo.root, self.setup(*revisions), renews=renews)
        if self.is_outrun(planned, revisions, held):
            raise BuilderError(OUTRUN, "Run `builder team install`. A sync would take them back.")
        return planned

    def waiting(self, adoption: Adoption) -> list[str]:
        """The commands that the next explicit install would change."""
        return pack.changed_commands(self.pack(adoption.approved), self.pack(adoption.revision))
