"""`builder team install` and `remove`: the pack, the synced files and the gates of a clone."""

from __future__ import annotations

import argparse
import os
from typing import Any

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.gates import installation
from builder_core.pack import pin, upkeep
from builder_core.pack.store import UnreachableError
from builder_core.sync import lock, pack, plan, report, transaction
from builder_core.sync.consumer import OUTRUN, Consumer, repository_at
from builder_core.sync.edits import file
from builder_core.sync.edits.file import Edit
from builder_core.sync.lock import Record
from builder_core.sync.places import Content
from builder_core.sync.sources import Setup
from builder_core.sync.wants import Want
from builder_core.system import git
from builder_core.system.repository import Repository
from builder_core.team import adopting
from builder_core.text.quoting import one_line, printable


def _without_ours(name: str, content: Content, record: Record | None) -> str:
    rest = file.edit(name, content, record, Want(record.kind)).new if record else content
    return lock.of_text(rest.text if rest else "")


class Edits:
    """Whether a file has edits of the person's that no commit holds."""

    def __init__(self, root: str) -> None:
        self.root, self.records = root, plan.records(root)

    def _committed(self, name: str) -> str:
        return git.run(self.root, "cat-file", "blob", f"HEAD:{name}").out

    def are_in(self, edit: Edit, _is_ignored: bool) -> bool:
        """What an earlier install wrote or retracted does not count."""
        status = ["status", "--porcelain", "--untracked-files=all", "--", f":(literal){edit.name}"]
        if edit.old is None or not git.output(self.root, *status, seconds=60):
            return False
        if any(drift.state == "hand-edited" for drift in edit.drifts):
            return True
        before = lock.parse(lock.SHARED, self._committed(lock.SHARED) or None).files
        committed = Content(self._committed(edit.name))
        now = _without_ours(edit.name, edit.old, self.records.get(edit.name))
        owners = (before.get(edit.name), self.records.get(edit.name))
        return all(now != _without_ours(edit.name, committed, record) for record in owners)


def configure_install(parser: argparse.ArgumentParser) -> None:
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

    def _accepted(self, planned: plan.Plan) -> plan.Plan:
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
            with transaction.repaired(root := self.repo.root):
                self._write(self._accepted(plan.make(root, own, Edits(root).are_in)))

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
                skip = Edits(self.repo.root).are_in
                planned = self._accepted(adopting.validate(user, revision, skip))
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


def run_install(options: argparse.Namespace) -> int:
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
            held = pin.revision(repo)
        work.pack(user, held, options.accept_rewrite)
    return work.finish(options)


def configure_remove(parser: argparse.ArgumentParser) -> None:
    output.add_json(parser)


def run_remove(options: argparse.Namespace) -> int:
    notes = installation.remove(repository_at(os.getcwd()))
    said = (
        "The git gates and the background refresh are off in this clone.\n"
        "`builder sync --remove` also retracts builder's entries from the repository's files."
    )
    output.report(options, {"notes": notes}, "\n".join([*notes, said]))
    return 0
