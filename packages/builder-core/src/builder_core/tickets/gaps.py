"""What the main checkout has and a new worktree lacks, as notes for the person."""

from __future__ import annotations

import os
from collections.abc import Iterator

from builder_core.system import files, git
from builder_core.text import payload
from builder_core.tickets import included, worktree
from builder_core.tickets.claims import Ticket


def _env_files(main: str, root: str) -> Iterator[str]:
    if os.path.isfile(os.path.join(main, included.NAME)):
        return
    left = [
        name
        for name in included.ignored(main)
        if f"{os.path.basename(name)}.".startswith(".env.")
        and not os.path.lexists(os.path.join(root, name))
    ]
    if left:
        yield (
            f"Left behind in the main checkout: {included.listed(left)}. "
            f"To get a copy in each worktree, name it in {included.NAME}."
        )


def _hooks(main: str, root: str) -> Iterator[str]:
    """git reads a relative path from each worktree's top. husky's folder is not committed."""
    said = git.run(root, "config", "--type=path", "--get-all", "core.hooksPath").out
    # builder's own gates add a full path, and then run the hooks of the path before it.
    for folder in [path for path in said.splitlines() if not os.path.isabs(path)][-1:]:
        if files.names(os.path.join(main, folder)) and not files.names(os.path.join(root, folder)):
            yield (
                f"The repository's git hooks will not run there, as {folder} is missing. "
                'Install them there, or with "worktree": {"setup": "…"} in builder.json.'
            )


def _old_base(ticket: Ticket) -> Iterator[str]:
    name = payload.text(ticket.fields, "base_full_name")
    if not name.startswith("refs/heads/"):
        return
    name, folder = name.removeprefix("refs/heads/"), ticket.worktree
    upstream = git.run(folder, "rev-parse", "--abbrev-ref", f"{name}@{{upstream}}")
    remote = upstream.out.strip() if upstream.code == 0 else f"origin/{name}"
    count = git.run(folder, "rev-list", "--count", f"HEAD..{remote}", "--").out.strip()
    if count not in ("", "0"):
        yield (
            f"The base is {count} commit{'s' * (count != '1')} behind {remote}, as last fetched. "
            f"To build on that, run `git rebase {remote}` in the worktree."
        )


def notes(ticket: Ticket) -> list[str]:
    main, root = worktree.main_checkout(ticket), ticket.worktree
    return [*((*_env_files(main, root), *_hooks(main, root)) if main else ()), *_old_base(ticket)]
