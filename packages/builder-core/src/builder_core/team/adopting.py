"""Choose a revision of the pack, fetch it and validate it. Nothing here records it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from builder_core.errors import BuilderError
from builder_core.pack import pin, upkeep
from builder_core.pack.adoptions import Adoption
from builder_core.pack.store import BadRevisionError
from builder_core.sync import lock, pack, places, plan, sources, spec_file
from builder_core.sync.consumer import Consumer
from builder_core.system import files, locks
from builder_core.system.repository import Repository


@contextmanager
def alone(repo: Repository) -> Iterator[None]:
    """Wait for another fetch or adoption, in any worktree."""
    files.make_private_folder(upkeep.path(repo))
    with locks.held(upkeep.path(repo)):
        yield


def own_setup(repo: Repository) -> sources.Setup | None:
    return sources.own(repo.root) if os.path.lexists(f"{repo.root}/{spec_file.NAME}") else None


def consumer_or_none(repo: Repository) -> Consumer | None:
    own = own_setup(repo)
    return Consumer(repo.root, own, own.spec.team) if own and own.spec.team else None


def consumer(repo: Repository) -> Consumer:
    found = consumer_or_none(repo)
    if found is None:
        raise BuilderError(
            "This repository names no pack.",
            'Put "team": {"url": "…", "ref": "main"} in builder.json, then run `builder team '
            "install`.",
        )
    return found


def in_force(user: Consumer) -> Adoption | None:
    """Also with a malformed hold, which `builder team hold` repairs."""
    try:
        return user.log.in_force(pin.revision(user.repo))
    except BuilderError:
        return user.log.in_force(None)


@contextmanager
def keeping(last: Adoption | None) -> Iterator[None]:
    """An error in the block also says what stays in force."""
    try:
        yield
    except BuilderError as error:
        rest = f"Revision {last.revision[:12]} stays in force." if last else "Nothing is adopted."
        raise type(error)(error.cause, f"{error.fix}\n{rest}") from error


def refuse_rewrite(user: Consumer, tip: str) -> None:
    before = user.log.last_tip()
    if before and user.store.is_rewritten(before, tip):
        raise BuilderError(
            f"Someone rewrote {user.team.ref}: its tip {tip[:12]} does not follow {before[:12]}.",
            "If the pack's owners meant that, run `builder team install --accept-rewrite`.",
        )


def fetch(user: Consumer, held: str | None, accepts_rewrite: bool = False) -> str:
    """The held revision, else the branch's tip."""
    revision = held or user.store.tip(user.team.url, user.team.ref)
    user.store.fetch(user.team.url, revision)
    upkeep.note_check(user.repo)
    if not held and not accepts_rewrite:
        refuse_rewrite(user, revision)
    return revision


def _locked(user: Consumer) -> list[tuple[str, str]]:
    return lock.parse(lock.SHARED, places.text(user.repo.root, lock.SHARED)).pack


def committed(user: Consumer) -> tuple[str, str]:
    """Fetch the adopted and the approved revision that the repository's files name."""
    held = pin.read(user.repo)
    if held and not held.is_committed:
        raise BuilderError(
            f"{held.path} holds the pack, and is not committed.",
            "Commit it, or run `builder team release`.",
        )
    pairs = [(held.revision, held.revision)] if held else _locked(user)
    for revision in {revision for pair in pairs for revision in pair}:
        user.store.fetch(user.team.url, revision)
    for pair in pairs:  # a merge can leave more than one
        if all(user.store.includes(*sides) for other in pairs for sides in zip(pair, other)):
            return pair
    raise BuilderError(
        f"{lock.SHARED} names no {'newest ' * bool(pairs)}revision of the pack.",
        "Run `builder team install` without --locked, and commit the result.",
    )


def _moves_lock(user: Consumer, revision: str) -> bool:
    """Whether a locked install would run other commands than this revision does."""
    pairs = _locked(user)
    if len(pairs) != 1 or not user.store.includes(revision, pairs[0][1]):
        return True
    try:
        return bool(pack.changed_commands(user.pack(pairs[0][1]), user.pack(revision)))
    except BuilderError:  # this builder cannot read the earlier revision
        return True


def validate(
    user: Consumer, revision: str, skip: plan.Skip | None = None, *, locks_it: bool = False
) -> plan.Plan:
    """Returns the plan that installs the revision."""
    try:
        setup = user.setup(revision, revision)
        setup.moves_lock = locks_it and _moves_lock(user, revision)
        planned = plan.make(user.repo.root, setup, skip)
        for drift in planned.drifts:
            if drift.state == "script-gone":
                raise BuilderError(f"There is no {drift.path} ({drift.detail}).", "Add it.")
    except BuilderError as error:
        cause = f"Revision {revision[:12]} of the pack is not adopted. {error.cause}"
        raise BadRevisionError(cause, error.fix) from error
    return planned


def record(user: Consumer, by: str, revision: str, approved: str) -> Adoption:
    """It adds no line that repeats the last one."""
    upkeep.note_failure(user.repo, "")
    last = user.log.in_force(None)
    is_same = last and (last.revision, last.approved) == (revision, approved)
    if last and is_same and (last.by == by or {last.by, by} == {"install", "refresh"}):
        return last
    user.store.keep_folders({revision, approved, *((last.revision, last.approved) if last else ())})
    return user.log.add(by, revision, approved)
