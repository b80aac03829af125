"""`builder team refresh`: what a checkout, a merge or a rebase starts."""

from __future__ import annotations

import argparse
import os

from builder_core.errors import BuilderError
from builder_core.pack import pin, upkeep
from builder_core.pack.store import UnreachableError
from builder_core.sync import lock, plan, sources, spec_file, transaction
from builder_core.sync.consumer import OUTRUN, Consumer, not_here, repository_at
from builder_core.sync.edits.file import Edit
from builder_core.team import adopting
from builder_core.text.quoting import one_line


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--offline", action="store_true", help="only repair the ignored files")
    parser.add_argument("--root", default=".", help="the repository")


def _adopt(user: Consumer) -> None:
    """A source that nobody has installed here, such as one on a stranger's branch, is refused."""
    held = pin.revision(user.repo)
    last = user.adoption(held)
    if held == last.revision:
        return
    try:
        with adopting.keeping(last):
            revision = adopting.fetch(user, held)
            adopting.validate(user, revision)
    except BuilderError as error:
        if not isinstance(error, UnreachableError):
            upkeep.note_failure(user.repo, one_line(str(error), 600))
        raise
    adopting.record(user, "hold" if held else "refresh", revision, last.approved)


def _is_left_alone(edit: Edit, is_ignored: bool) -> bool:
    return not is_ignored or any(drift.state in plan.NEEDS_THE_PERSON for drift in edit.drifts)


def _warning(user: Consumer, held: str | None, planned: plan.Plan) -> str:
    adoption = user.adoption(held)
    if held and held != adoption.revision:
        upkeep.make_due(user.repo)
        cause = not_here(held)
    elif user.is_outrun(planned, (adoption.revision, adoption.approved), held):
        cause = OUTRUN
    elif planned.skipped:
        names = ", ".join(edit.name for edit in planned.skipped)
        cause = f"Behind the team's pack: {one_line(names, 120)}."
    else:
        cause = "The team's pack has new commands." if user.waiting(adoption) else ""
    return cause and f"{cause} Run `builder team install`."


def _watched(user: Consumer) -> list[str]:
    root, own = user.repo.root, user.own
    names = [spec_file.NAME, lock.SHARED, lock.LOCAL, *plan.records(root)]
    for skill in own.skills.values():
        names += [skill.folder, *(os.path.join(skill.folder, name) for name in skill.files)]
    names += [page.file for page in own.pages]
    names += [folder for _, folder in sources.page_folders(own.spec)]
    return [*names, *filter(None, [own.spec.guidance, *own.spec.skills])]


def run(options: argparse.Namespace) -> int:
    repo = repository_at(os.path.abspath(options.root))
    if not options.offline:
        with adopting.alone(repo):
            _adopt(adopting.consumer(repo))
    with transaction.repaired(repo.root):
        if upkeep.is_retracted(repo):
            print("`builder sync --remove` took the pack's files out. Run `builder team install`.")
            return 0
        user, held = adopting.consumer(repo), pin.revision(repo)
        now = user.adoption(held)
        if held == now.revision and now.by != "hold":  # a commit brought the hold
            user.log.add("hold", now.revision, now.approved)
        setup = user.setup(now.revision, now.approved)
        planned = plan.make(repo.root, setup, _is_left_alone, keeps_shared_lock=True)
        transaction.apply(repo.root, planned)
        warning = _warning(user, held, planned)
        upkeep.note_seen(repo, _watched(user), warning)
    if warning:
        print(warning)
    return 0
