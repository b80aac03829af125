"""What builder does after a checkout, a merge or a rebase."""

from __future__ import annotations

from builder_core.basics.repository import Repository


def run(repo: Repository) -> None:
    """The hook scripts are whole by now, and git's variables for this repository are cleared.

    git waits for this call, and for each child that keeps its standard output or error open.
    """
