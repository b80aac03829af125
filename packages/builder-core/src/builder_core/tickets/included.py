"""Copy the ignored files that `.worktreeinclude` names from the main checkout to a worktree."""

from __future__ import annotations

import os
import shutil

from builder_core.system import files, git, paths
from builder_core.text.quoting import one_line
from builder_core.tickets import worktree
from builder_core.tickets.claims import Ticket
from builder_core.tickets.written import Written
from builder_core.undo import caches

NAME = ".worktreeinclude"


def listed(names: list[str]) -> str:
    more = f" and {len(names) - 5} more" if len(names) > 5 else ""
    return ", ".join(map(one_line, names[:5])) + more


def _names(root: str, *words: str, stdin: str = "") -> list[str]:
    said = git.output(root, *words, stdin=stdin, fine=(0, 1), seconds=worktree.SECONDS)
    return list(filter(None, said.split("\0")))


def ignored(root: str) -> list[str]:
    """A folder that is ignored as a whole is one name, which ends in a slash."""
    return _names(root, "ls-files", "-zoi", "--exclude-standard", "--directory")


def _ignored_of(root: str, names: list[str]) -> list[str]:
    given = "".join(f"./{name}\0" for name in names)  # a colon at the start would be an option
    return [name[2:] for name in _names(root, "check-ignore", "-z", "--stdin", stdin=given)]


def _named(main: str, patterns: list[str]) -> list[str]:
    """git does the matching. It enters no link and no other repository, so nothing is outside."""

    def is_in_a_package(name: str) -> bool:  # `.env` does not mean the one in node_modules
        parts = name.split("/")
        return any(
            caches.is_folder(os.path.join(main, *parts[:n]))
            and not any(parts[n - 1] in pattern for pattern in patterns)
            for n in range(1, len(parts))
        )

    found = _names(main, "ls-files", "-zoi", *(f"--exclude={pattern}" for pattern in patterns))
    return _ignored_of(main, [n for n in found if n[-1] != "/" and not is_in_a_package(n)])


def _obstacle(main: str, root: str, name: str) -> str | None:
    folder = os.path.dirname(os.path.join(root, name))
    if os.path.realpath(folder) != folder:
        return "its folder is a link in the worktree"
    if not paths.is_within(os.path.realpath(os.path.join(main, name)), main):
        return "it is a link that leaves the repository"
    return None


def _copy(source: str, target: str) -> None:
    draft = f"{target}.builder.tmp"
    os.makedirs(os.path.dirname(target), exist_ok=True)
    try:
        files.remove(draft)
        # A link with a full path would let the writer change the main checkout.
        is_full = os.path.islink(source) and os.path.isabs(os.readlink(source))
        shutil.copy2(source, draft, follow_symlinks=is_full)
        os.rename(draft, target)
    finally:
        files.remove(draft)


def copy(ticket: Ticket) -> tuple[list[str], list[str]]:
    """The names of the new copies, and a note on what was left out."""
    main, root = worktree.main_checkout(ticket), ticket.worktree
    if not main or not os.path.isfile(os.path.join(main, NAME)):
        return [], []
    text = files.read(os.path.join(main, NAME))
    if "\0" in text:
        return [], [f"{NAME} is not UTF-8 text, so nothing was copied. Save it as UTF-8."]
    lines = [line.strip() for line in text.splitlines()]
    patterns = [p[1:] if p.startswith("./") else p for p in lines if p and p[0] != "#"]
    left = {p: "it is outside the repository" for p in patterns if {"..", "~"} & {*p.split("/")}}
    named = _named(main, patterns) if patterns else []
    new = [name for name in named if not os.path.lexists(os.path.join(root, name))]
    left.update({name: why for name in new if (why := _obstacle(main, root, name))})
    new = [name for name in new if name not in left]
    safe = set(_ignored_of(root, new))
    left.update({n: "the ticket's branch does not ignore it" for n in new if n not in safe})
    for name in safe:
        try:
            _copy(os.path.join(main, name), os.path.join(root, name))
        except OSError as error:
            left[name] = str(error.strerror or error).lower()
    copied = [name for name in new if name not in left]
    Written(ticket).add(copied)
    return copied, [
        f"Not copied, as {why}: {listed([name for name in left if left[name] == why])}."
        for why in dict.fromkeys(left.values())
    ]
