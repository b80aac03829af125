"""Stashes and branches that a call deletes."""

from __future__ import annotations

from builder_core.shell.command import Word
from builder_core.undo import asking
from builder_core.undo.model import BRANCH, STASH, Ref

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.shell.options import Options
    from builder_core.undo.aims import Aims


def stash(aims: Aims, root: str, options: Options) -> None:
    verb, *names = options.operands or [""]
    if verb not in ("drop", "clear"):
        return
    gone = aims.refs.setdefault(root, [])
    listed = asking.rows(root, "stash", "list", "-z", "--format=%H")
    every = [Ref(STASH, f"stash@{{{n}}}", commit, root) for n, commit in enumerate(listed)]
    left = [each for each in every if each not in gone]
    number = (names or ["0"])[0].removeprefix("refs/").removeprefix("stash@{").removesuffix("}")
    if root in aims.stirred:  # the same call can make the stash that it drops
        aims.unknown.add(root)
    elif verb == "drop" and number.isdecimal() and len(number) < 9:
        left = left[int(number) : int(number) + 1]
    gone += left


def branch(aims: Aims, root: str, options: Options) -> None:
    is_forced = options.has("-f", "--force")
    deletes = options.has("-D") or (is_forced and options.has("-d", "--delete"))
    if not deletes or options.has("-r", "--remotes"):
        return
    names = options.operands
    is_vague = any(isinstance(name, Word) or name.startswith("@") for name in names)
    listed = asking.ask(
        root, "for-each-ref", "--format=%(HEAD)%(objectname) %(refname)", "refs/heads"
    )
    gone = aims.refs.setdefault(root, [])
    for row in listed.split("\n")[:-1]:
        commit, _, name = row[1:].partition(" refs/heads/")
        if name in names or (is_vague and row[0] != "*"):
            gone.append(Ref(BRANCH, name, commit, root))


def only_here(root: str, gone: list[Ref]) -> list[Ref]:
    """Each stash, and each branch with a commit that no branch, tag or remote keeps."""
    gone = list(dict.fromkeys(gone))
    branches = {each.name: each.commit for each in gone if each.kind == BRANCH}
    if not branches:
        return gone
    others = [*(f"--exclude={name}" for name in branches), "--branches", "--tags", "--remotes"]
    alone = set(asking.ask(root, "rev-list", *branches.values(), "--not", *others).split())
    return [each for each in gone if each.kind == STASH or each.commit in alone]
