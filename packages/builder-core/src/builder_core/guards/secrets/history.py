"""The credentials in the commits of a push. A key that a later commit removes still goes out."""

from __future__ import annotations

from collections.abc import Callable

from builder_core.guards.secrets import findings
from builder_core.guards.secrets.findings import Finding
from builder_core.text import patch

MAX_COMMITS = 500
#: Runs git calls side by side in one repository, and gives their output. It raises if one fails.
Ask = Callable[[list[list[str]]], list[str]]

_LOG = ["--no-replace-objects", "log", "--no-show-signature", "--ignore-missing"]


def scan(ask: Ask, revisions: list[str]) -> tuple[list[Finding], str]:
    """The findings, oldest first, and the text of the messages."""
    newest = [*_LOG, f"-{MAX_COMMITS}", "--reverse", "--encoding=UTF-8"]
    ids, messages, patches = ask(
        [
            [*_LOG, "--format=%H", *revisions, "--"],
            [*newest, "--format=%x00%h %B", *revisions, "--"],
            [*newest, "--format=%ncommit %h", "--root", "-c", *patch.PATCH, *revisions, "--"],
        ]
    )
    found = []
    if len(commits := ids.split()) > MAX_COMMITS:
        what = f"history that builder did not scan for secrets (all but {MAX_COMMITS} commits)"
        found.append(findings.make(what, "", commits[-1], f"this push of {len(commits):,}"))
    for part in patches.split("\ncommit ")[1:]:  # each line of a hunk starts with a sign
        commit, _, text = part.partition("\n")
        found += findings.in_patch(text, f", of commit {commit}")
    rows = [row.partition(" ") for row in messages.split("\0")[1:]]
    for commit, _, text in rows:
        found += findings.in_text(text, f"the message of commit {commit}")
    return found, "\n".join(text for _, _, text in rows)
