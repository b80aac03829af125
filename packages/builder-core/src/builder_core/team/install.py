"""`builder team install` and `remove`: the pack, the synced files and the gates of a clone."""

from __future__ import annotations

import argparse
import os
from dataclasses import replace
from typing import Any

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.gates import installation
from builder_core.pack import pin, upkeep
from builder_core.pack.store import BadRevisionError, UnreachableError
from builder_core.sync import ignoring, lock, pack, plan, report, transaction
from builder_core.sync.consumer import OUTRUN, Consumer, repository_at
from builder_core.sync.edits import file
from builder_core.sync.edits.file import Edit
from builder_core.sync.lock import Record
from builder_core.sync.places import Content
from builder_core.sync.sources import Setup
from builder_core.sync.spec import Spec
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
    either = parser.add_mutually_exclusive_group().add_argument
    either("--locked", action="store_true", help="take the committed revision; exit 1 on drift")
    either("--accept-rewrite", action="store_true", help="adopt the tip of a force-pushed branch")
    add("--refresh", choices=["on", "off"], help="the background refresh; the choice is kept")
    output.add_json(parser)


class Installation:
    def __init__(self, repo: Repository, force: bool = False) -> None:
        self.repo, self.force = repo, force
        self.lines: list[str] = []
        self.fields: dict[str, Any] = {"revision": None, "commands": [], "skipped": []}
        self.has_drift = False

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

    def _ignored_only(self, setup: Setup) -> plan.Plan:
        root = self.repo.root
        tracked = ignoring.tracked(root, plan.records(root))

        def skip(edit: Edit, is_ignored: bool) -> bool:
            return not is_ignored or edit.name in tracked

        return self._accepted(plan.make(root, setup, skip, keeps_shared_lock=True))

    def _write_and_check(self, planned: plan.Plan, setup: Setup) -> None:
        self._write(replace(planned, skipped=[]))
        left = plan.make(self.repo.root, setup)
        self.fields["drift"], self.has_drift = report.fields(left)["drift"], bool(left.drifts)
        if left.drifts:
            self.lines.append("These files differ from what builder.json gives:")
            self.lines += [f"  {printable(drift.text())}" for drift in left.drifts]
            self.lines.append("Run `builder sync`, and commit the result.")

    def own_files(self, own: Setup | None, is_locked: bool = False) -> None:
        """With no pack, the repository's own setup is all that there is to sync."""
        with transaction.repaired(root := self.repo.root):
            if is_locked and (own or plan.records(root)):
                setup = own or Setup(Spec())
                self._write_and_check(self._ignored_only(setup), setup)
            elif own and own.spec.harnesses:
                self._write(self._accepted(plan.make(root, own, Edits(root).are_in)))

    def _adopt(self, user: Consumer, by: str, revision: str, approved: str) -> None:
        last = adopting.in_force(user)
        old = user.pack(last.approved) if last and user.store.has(last.approved) else None
        commands = pack.changed_commands(old, user.pack(approved))
        verb = "The pack stays at" if last and last.revision == revision else "Adopted"
        source = {"hold": "held", "lock": "committed"}.get(by, user.team.ref)
        self.lines.append(one_line(f"{verb} {revision[:12]} of {user.log.url} ({source})."))
        self.lines += ["These commands of the pack now take effect:"] if commands else []
        self.lines += [f"  {one_line(line, len(line) + 3)}" for line in commands]
        self.fields.update(revision=revision, commands=commands)
        adopting.record(user, by, revision, approved)
        upkeep.set_retracted(self.repo, False)

    def locked(self, user: Consumer) -> None:
        """It never asks for the tip, and writes only files that git ignores."""
        with transaction.repaired(self.repo.root):
            with adopting.keeping(adopting.in_force(user)):
                revisions = adopting.committed(user)
                setup = user.setup(*revisions)
                planned = self._ignored_only(setup)
            upkeep.note_check(self.repo)
            self._adopt(user, "hold" if pin.revision(self.repo) else "lock", *revisions)
            self._write_and_check(planned, setup)

    def first(self, user: Consumer, accepts_rewrite: bool) -> None:
        """A bad tip must not leave a new clone with no guard."""
        try:
            self.pack(user, None, accepts_rewrite)
        except BadRevisionError as error:
            self.lines.append(f"{error.cause}\nbuilder takes the committed revision.")
            self.fields["fallback"] = error.cause
            try:
                self.locked(user)
            except BuilderError:
                raise error from None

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
                skip, is_tip = Edits(self.repo.root).are_in, not (held or "offline" in self.fields)
                planned = self._accepted(adopting.validate(user, revision, skip, locks_it=is_tip))
                if "offline" in self.fields and user.is_outrun(planned, (revision, revision), held):
                    fix = "Run `builder team install` again when the remote answers."
                    raise BuilderError(f"{self.fields['offline']} {OUTRUN}", fix)
            self._adopt(user, by, revision, revision)
            self._write(planned)

    def finish(self, options: argparse.Namespace) -> int:
        self.lines += installation.install(self.repo)
        self.fields["gates"] = installation.problem(self.repo)
        output.report(options, self.fields, "\n".join(self.lines) or "Nothing to change.")
        return 0 if self.fields["gates"] is None and not self.has_drift else 1


def run_install(options: argparse.Namespace) -> int:
    repo = repository_at(os.getcwd())
    work = Installation(repo, options.force)
    own = adopting.own_setup(repo)
    if own is None or own.spec.team is None:
        work.own_files(own, options.locked)
        return work.finish(options)
    with adopting.alone(repo):
        if options.refresh:
            upkeep.set_refreshing(repo, options.refresh == "on")
        user = adopting.consumer(repo)  # another install can have added to the log by now
        with adopting.keeping(user.log.in_force(None)):
            held = pin.revision(repo)
        if options.locked:
            work.locked(user)
        elif held or user.log.entries:
            work.pack(user, held, options.accept_rewrite)
        else:
            work.first(user, options.accept_rewrite)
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
