"""`builder team install`"""

from __future__ import annotations

import argparse
import os
from typing import Any

from builder_core.basics.errors import BuilderError
from builder_core.basics.quoting import one_line, printable
from builder_core.basics.repository import Repository
from builder_core.commands import output
from builder_core.habits.gates import installation
from builder_core.habits.team import hold, upkeep
from builder_core.habits.team.store import UnreachableError
from builder_core.tooling.sync import pack, plan, report, transaction
from builder_core.tooling.sync.consumer import OUTRUN, Consumer, repository_at
from builder_core.tooling.sync.sources import Setup
from builder_core.tooling.team import adopting, uncommitted


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--force", action="store_true", help="overwrite committed hand edits of its entries")
    add("--accept-rewrite", action="store_true", help="adopt the tip of a force-pushed branch")
    add("--refresh", choices=["on", "off"], help="the background refresh; the choice is kept")
    output.add_json(parser)


class Installation:
    def __init__(self, repo: Repository, force: bool = False) -> None:
        self.repo, self.force = repo, force
        self.lines: list[str] = []
        self.fields: dict[str, Any] = {"revision": None, "commands": [], "skipped": []}

    def _plan(self, setup: Setup) -> plan.Plan:
        root = self.repo.root
        planned = plan.make(root, setup, uncommitted.Edits(root).are_in)
        if refusal := planned.refusal(self.force):
            raise refusal
        return planned

    def _write(self, planned: plan.Plan) -> None:
        saved = transaction.apply(self.repo.root, planned)
        skipped = [edit.name for edit in planned.skipped]
        self.fields.update(report.fields(planned), skipped=skipped)
        self.lines += report.done(planned, saved)
        self.lines += [f"skipped {printable(name)}" for name in skipped]
        if skipped:
            self.lines.append(
                "builder skips a file with uncommitted edits. Commit or stash them, then run "
                "`builder team install` again."
            )

    def own_files(self, own: Setup | None) -> None:
        """With no pack, the repository's own setup is all that there is to sync."""
        if own and own.spec.harnesses:
            with transaction.repaired(self.repo.root):
                self._write(self._plan(own))

    def pack(self, user: Consumer, held: str | None, accepts_rewrite: bool = False) -> None:
        """`held` can be a revision that the hold file does not name yet."""
        last, by = adopting.in_force(user), "hold" if held else "install"
        with adopting.keeping(last):
            try:
                revision = adopting.fetch(user, held, accepts_rewrite)
            except UnreachableError as error:
                if last is None:
                    raise
                revision, by = last.revision, last.by
                self.lines.append(f"{error.cause} builder uses the last adopted revision.")
                self.fields["offline"] = error.cause
        with transaction.repaired(self.repo.root):
            with adopting.keeping(last):
                adopting.validate(user, revision)
                planned = self._plan(user.setup(revision, revision))
                if "offline" in self.fields and user.is_outrun(planned, (revision, revision), held):
                    fix = "Run `builder team install` again when the remote answers."
                    raise BuilderError(f"{self.fields['offline']} {OUTRUN}", fix)
            has_old = last and user.store.has(last.approved)
            old = user.pack(last.approved) if last and has_old else None
            commands = pack.changed_commands(old, user.pack(revision))
            is_new = last is None or last.revision != revision
            verb = "Adopted" if is_new else "The pack stays at"
            source = f"{user.log.url} ({'held' if held else user.team.ref})"
            self.lines.append(one_line(f"{verb} {revision[:12]} of {source}."))
            self.lines += ["These commands of the pack now take effect:"] if commands else []
            self.lines += [f"  {one_line(line, len(line) + 3)}" for line in commands]
            self.fields.update(revision=revision, commands=commands)
            adopting.record(user, by, revision, revision)
            self._write(planned)

    def finish(self, options: argparse.Namespace) -> int:
        self.lines += installation.install(self.repo)
        self.fields["gates"] = installation.problem(self.repo)
        output.report(options, self.fields, "\n".join(self.lines) or "Nothing to change.")
        return 0 if self.fields["gates"] is None else 1


def run(options: argparse.Namespace) -> int:
    repo = repository_at(os.getcwd())
    work = Installation(repo, options.force)
    own = adopting.own_setup(repo)
    if own is None or own.spec.team is None:
        work.own_files(own)
        return work.finish(options)
    with adopting.alone(repo):
        if options.refresh:
            upkeep.set_refreshing(repo, options.refresh == "on")
        user = adopting.consumer(repo)  # another install can have added to the log by now
        with adopting.keeping(user.log.in_force(None)):
            held = hold.revision(repo)
        work.pack(user, held, options.accept_rewrite)
    return work.finish(options)
