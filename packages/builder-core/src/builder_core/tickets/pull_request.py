"""The pull request of a handback: open it through gh, or renew the report in the open one."""

from __future__ import annotations

import json
import re
from typing import Any
from urllib.parse import urlsplit

from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.guards import denylist
from builder_core.guards.classifier import classify
from builder_core.shell.command import Command
from builder_core.system import gh
from builder_core.text import conventional, masking, payload
from builder_core.text.quoting import one_line
from builder_core.tickets import moved_base
from builder_core.tickets.claims import Ticket
from builder_core.tickets.markers.history import log

_BEGIN = "<!-- builder:report (each handback replaces the text up to the end mark) -->"
_END = "<!-- builder:end -->"
_BLOCK = re.compile(rf"^{re.escape(_BEGIN)}.*?^{_END}", re.M | re.S)
#: GitHub takes 256 characters in a title, and 65,536 in a body.
_MAX_TITLE, _MAX_REPORT = 250, 50_000
_FIELDS = "number,url,body,isCrossRepository,headRepositoryOwner"


def _title(ticket: Ticket) -> str:
    """A squash merge makes the title a commit's subject, so it follows the same convention."""
    title = one_line(payload.text(ticket.fields, "title"), _MAX_TITLE)
    is_strict = Project(ticket.worktree).has_conventional_commits()
    if title and not (is_strict and conventional.problem(title)):
        return title
    span = f"{moved_base.followed(ticket).base}..HEAD"
    with_content = log(ticket.worktree, "--no-merges", span, paths=(":/",))
    return one_line(with_content[-1].subject if with_content else ticket.id, _MAX_TITLE)


class PullRequest:
    """The guard and the command both take the call from here."""

    def __init__(self, ticket: Ticket, push: Command, title: str | None) -> None:
        self._ticket, self._new_title = ticket, title
        # gh prefers the remote `upstream`. The branch is then in a fork.
        asked = Command(["gh", "pr", "create", f"--head={ticket.branch}"], cwd=ticket.worktree)
        there = {send.place.lower().partition("/")[2] for send in classify.of_command(asked)}
        here = {send.place.lower().partition("/")[2] for send in classify.of_command(push)}
        self._fork_owner = min(here - there, default="").partition("/")[0]
        head = ":".join(filter(None, [self._fork_owner, ticket.branch]))
        base = moved_base.branch(ticket)
        self._words = [
            *("pr", "create", "--head", head, *(("--base", base) if base else ())),
            *("--title", title or _title(ticket), "--body-file", "-"),
        ]

    def command(self, text: str = "") -> Command:
        """It stands for an update too: both write to one repository, and a hook cannot ask gh."""
        return Command(["gh", *self._words], cwd=self._ticket.worktree, stdin=text, has_input=True)

    def find(self) -> dict[str, Any] | None:
        """The open one. Another person's fork can have a branch of the same name."""
        words = ("pr", "list", "--head", self._ticket.branch, "--state", "open", "--json", _FIELDS)
        rows = gh.ask(self._ticket.worktree, *words, also="Nothing was pushed.")
        try:
            for row in rows:
                owner = payload.text(payload.table(row, "headRepositoryOwner"), "login").lower()
                if owner == self._fork_owner if self._fork_owner else not row["isCrossRepository"]:
                    return {key: str(row[key]) for key in ("number", "url", "body")}
        except (LookupError, TypeError, AttributeError):
            raise gh.unexpected() from None
        return None

    def _block(self, report: str) -> str:
        """The guard never saw the stored parts of the report."""
        path = denylist.locate()
        text = masking.mask_prose(denylist.load(path).mask(report) if path else report)
        if len(text) > _MAX_REPORT:
            text = text[:_MAX_REPORT].rpartition("\n")[0] + "\n\nThe report is cut here."
        issue = self._ticket.fields.get("issue")
        closes = [f"Closes #{issue}"] if isinstance(issue, int) else []
        return "\n\n".join([_BEGIN, *closes, text, _END])

    def _update(self, found: dict[str, Any], block: str) -> None:
        """What people wrote around the report stays. An older `gh pr edit` fails on GitHub."""
        body, count = _BLOCK.subn(lambda _: block, found["body"], count=1)
        changes = {"body": body if count else f"{body}\n\n{block}".lstrip()}
        changes.update({"title": self._new_title} if self._new_title else {})
        url = urlsplit(found["url"])
        path = f"repos{url.path.rpartition('/pull/')[0]}/pulls/{found['number']}"
        words = ("api", path, "--hostname", url.netloc, "--method", "PATCH", "--input", "-")
        gh.run(self._ticket.worktree, *words, stdin=json.dumps(changes))

    def write(self, found: dict[str, Any] | None, report: str) -> dict[str, object]:
        """`found` is what `find` gave."""
        block = self._block(report)
        try:
            if found:
                self._update(found, block)
            url = (
                found["url"] if found else gh.run(self._ticket.worktree, *self._words, stdin=block)
            )
        except BuilderError as error:
            raise BuilderError(
                f"The branch is pushed, but {error.cause}",
                "Correct that, then run this command again. Its base branch must be on the remote.",
            ) from error
        return {"url": one_line(url.strip().rpartition("\n")[2]), "opened": found is None}
