"""Whether a commit's work is on the base: by a merge, a rebase merge or a squash merge.

The last two leave no link in the history, so this compares content. Patch ids would be quicker,
but they ignore white space, and so would pass a fix to an indent that was never merged.
"""

from __future__ import annotations

import os
import tempfile
from typing import NamedTuple

from builder_core.system import git
from builder_core.text import masking, payload
from builder_core.text.quoting import one_line
from builder_core.tickets import worktree
from builder_core.tickets.claims import Ticket

_SECONDS = 120
_MAX_PATHS, _MAX_COMMITS = 200, 500
#: How the reflog names a commit that was made on the branch.
_MADE = ("commit", "cherry-pick", "am:", "revert")


class _Change(NamedTuple):
    old_mode: str
    new_mode: str
    old: str
    new: str


def _on_origin(name: str) -> str:
    """For a branch with no upstream, this is where its pull requests land."""
    return name.replace("refs/heads/", "refs/remotes/origin/", 1)


def targets(ticket: Ticket) -> list[str]:
    """The base branch and its upstream. For a base that is no branch now, the default branches."""
    folder, base = ticket.repo.id, payload.text(ticket.fields, "base_full_name")
    form = "--format=%(refname) %(upstream) %(symref)"
    listing = git.output(folder, "for-each-ref", form, "refs/heads", "refs/remotes", seconds=60)
    refs = {name: rest for name, *rest in (row.split(" ") for row in listing.splitlines())}
    if base in refs:
        local = "refs/heads/" + base.split("/", 3)[-1]
        names = [base, local] if refs.get(local, [""])[0] == base else [base]
    else:
        names = [git.run(folder, "symbolic-ref", "--quiet", "HEAD").out.strip()]
        names += [symref for _, symref in refs.values()]
    names += [refs[name][0] or _on_origin(name) for name in names if name in refs]
    own = f"refs/heads/{ticket.branch}"
    return [name for name in dict.fromkeys(names) if name in refs and name != own]


def parents_first(tickets: list[Ticket]) -> list[Ticket]:
    """A stacked ticket counts as merged into the default branch only when its parent is gone."""
    parents = {f"refs/heads/{ticket.branch}": ticket for ticket in tickets}

    def depth(ticket: Ticket) -> int:
        above: list[Ticket] = []
        while ticket not in above:  # a branch that was made again can close a ring
            above.append(ticket)
            ticket = parents.get(payload.text(ticket.fields, "base_full_name"), ticket)
        return len(above)

    return sorted(tickets, key=lambda each: (depth(each), payload.text(each.fields, "started")))


def _ask(folder: str, *words: str) -> str:
    return git.output(folder, *words, seconds=_SECONDS)


def _changes(folder: str, *commits: str) -> dict[str, _Change]:
    """Between two commits, or from one commit's parent to it."""
    words = ("diff-tree", "-r", "-z", "--no-commit-id", "--ignore-submodules=none", *commits)
    parts = _ask(folder, *words).split("\0")
    return {name: _Change(*row[1:].split()[:4]) for row, name in zip(parts[::2], parts[1::2])}


def _adds(folder: str, ours: _Change, since: _Change) -> bool | None:
    """Whether a merge of ours changes the base's version of a file. None for a conflict."""
    if (since.new_mode, since.new) == (ours.old_mode, ours.old):
        return True
    modes = (ours.old_mode, ours.new_mode, since.new_mode)
    if not all(mode.startswith("100") for mode in modes):
        return None
    if ours.new_mode not in (ours.old_mode, since.new_mode):
        return True
    calls = [("cat-file", "blob", blob) for blob in (since.new, ours.old, ours.new)]
    texts = git.outputs(folder, calls, _SECONDS)
    with tempfile.TemporaryDirectory() as scratch:
        paths = [os.path.join(scratch, name) for name in ("theirs", "start", "ours")]
        for path, text in zip(paths, texts):
            with open(path, "wb") as file:
                file.write(os.fsencode(text))
        merged = git.run(folder, "merge-file", "--stdout", *paths, seconds=_SECONDS)
    return merged.out != texts[0] if merged.code == 0 else None


def _lacks_an_undo(folder: str, commits: list[str], since: dict[str, _Change]) -> bool:
    """A commit after a squash merge can take a part of the work back. The sum hides that."""
    for commit in commits[:_MAX_COMMITS] if since else ():
        for name, step in _changes(folder, commit).items():
            if name in since:
                to_tip = step._replace(new_mode=since[name].old_mode, new=since[name].old)
                if _adds(folder, to_tip, since[name]):
                    return True
    return False


def _once_held(
    folder: str, target: str, tip: str, work: dict[str, _Change], commits: list[str]
) -> bool:
    """One commit of the target has all of the work. Later ones can have changed it again."""
    paths = [f":(top,literal){name}" for name in work] if len(work) <= _MAX_PATHS else []
    words = ("rev-list", "--reverse", "--full-history", target, f"^{tip}", "--", *paths)
    for commit in (target, *_ask(folder, *words).split()[:_MAX_COMMITS]):
        since = _changes(folder, tip, commit)
        adds = (_adds(folder, work[name], since[name]) for name in work if name in since)
        if all(each is False for each in adds) and not _lacks_an_undo(folder, commits, since):
            return True
    return False


def unmerged(ticket: Ticket, tip: str, onto: list[str]) -> list[str]:
    """A line for each commit up to `tip` that has content, unless the base has all of it."""
    folder = ticket.repo.id
    own = ("--ignore-missing", tip, "--not", ticket.base, *onto, "--")
    every = _ask(folder, "rev-list", "--oneline", *own).splitlines()
    if not every:
        return []
    with_content = ("rev-list", "--oneline", "--no-merges", "--full-history", *own, ":/")
    lines = _ask(folder, *with_content).splitlines()
    commits = [line.partition(" ")[0] for line in lines]
    for target in onto or [ticket.base]:
        fork = git.run(folder, "merge-base", target, tip, seconds=_SECONDS).out.strip()
        for start in dict.fromkeys([fork or ticket.base, ticket.base]):
            work = _changes(folder, start, tip)
            if _once_held(folder, target, tip, work, commits) if work else not lines:
                return []
    return lines or every


def is_done(ticket: Ticket) -> bool:
    """The branch has work, and the base has all of it. A new ticket only has nothing to lose."""
    folder = ticket.repo.id
    # A branch can be gone because it was put aside. So only a handback then shows the merge.
    tip = worktree.tip(ticket) or payload.text(payload.table(ticket.fields, "handback"), "commit")
    if not tip:
        return False
    if "handback" not in ticket.fields:
        walk = ("log", "--walk-reflogs", "--no-show-signature", "--format=%gs")
        moves = git.run(folder, *walk, f"refs/heads/{ticket.branch}", "--", seconds=_SECONDS).out
        if not any(move.startswith(_MADE) for move in moves.splitlines()):
            return False
    return bool(_changes(folder, ticket.base, tip)) and not unmerged(ticket, tip, targets(ticket))


def fetch(tickets: list[Ticket]) -> list[str]:
    """Learn of the merges on each remote that has a base. Gives a note for each that fails."""
    folder, notes = tickets[0].repo.id, []
    onto = {name for ticket in tickets for name in targets(ticket)}
    for remote in _ask(folder, "remote").splitlines():
        if any(name.startswith(f"refs/remotes/{remote}/") for name in onto):
            words = ("fetch", "--quiet", "--no-recurse-submodules", "--", remote)
            result = git.run(folder, *words, seconds=_SECONDS, asks=True)
            if result.code != 0:
                said = one_line(masking.mask_start(result.err, 2000)).rstrip(".")
                notes.append(f"A newer merge on {remote} is not seen. The fetch failed: {said}.")
    return notes
