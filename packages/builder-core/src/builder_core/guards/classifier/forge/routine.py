"""Which writes to a code host are everyday work, whatever client makes them."""

from __future__ import annotations

import os

from builder_core.guards.classifier import arguments
from builder_core.guards.classifier.http import reads
from builder_core.guards.classifier.send import Send
from builder_core.shell.command import Command
from builder_core.text import payload

#: Requests under a repository of GitHub or GitLab. Each * is one id.
_REQUESTS = {
    "pr-open": "POST:pulls POST:merge_requests",
    "pr-edit": "PATCH:pulls/* POST:pulls/*/requested_reviewers PUT:merge_requests/*",
    "comment": """
        POST:issues/*/comments PATCH:issues/comments/* POST:commits/*/comments POST:pulls/*/reviews
        POST:pulls/*/comments PATCH:pulls/comments/* POST:issues/*/notes PUT:issues/*/notes/*
        POST:merge_requests/*/notes PUT:merge_requests/*/notes/* POST:merge_requests/*/discussions
    """,
    "review-reply": """
        POST:pulls/*/comments/*/replies POST:pulls/comments/*/replies POST:pulls/*/comments/*
        POST:merge_requests/*/discussions/*/notes
    """,
    "resolve-thread": "PUT:merge_requests/*/discussions/*",
    "ci-rerun": """
        POST:actions/runs/*/rerun POST:actions/runs/*/rerun-failed-jobs POST:actions/jobs/*/rerun
        POST:check-runs/*/rerequest POST:pipelines/*/retry POST:jobs/*/retry
    """,
}
#: A field can turn these into an approval or a close, so each field must be in sight.
_BY_FIELDS = ("PATCH:pulls/*", "PUT:merge_requests/*", "POST:pulls/*/reviews")
_MUTATIONS = {
    "createPullRequest": "pr-open",
    "mergeRequestCreate": "pr-open",
    "updatePullRequest": "pr-edit",
    "requestReviews": "pr-edit",
    "convertPullRequestToDraft": "pr-edit",
    "markPullRequestReadyForReview": "pr-ready",
    "addComment": "comment",
    "updateIssueComment": "comment",
    "addPullRequestReviewThread": "comment",
    "updatePullRequestReviewComment": "comment",
    "createNote": "comment",
    "updateNote": "comment",
    "addPullRequestReviewComment": "review-reply",
    "addPullRequestReviewThreadReply": "review-reply",
    "resolveReviewThread": "resolve-thread",
    "unresolveReviewThread": "resolve-thread",
    "discussionToggleResolve": "resolve-thread",
}
#: GitLab and merge bots obey a line such as `/merge` or `@dependabot squash and merge`.
_ORDERS = "merge approve lgtm close delete release deploy land squash rebase r+"
_TEXT_FIELDS = ("title", "body", "description", "note", "comment")
_PREVIEW_LENGTH = 120


def mark(send: Send, act: str, place: str, texts: list[str]) -> Send:
    """`place` is empty if it is not certain. `texts` is what people will read."""
    if place and not any(map(_gives_an_order, texts)):
        send.act = act
    send.place = place
    if any(texts):
        send.preview = lambda: _start(texts)
    return send


def _gives_an_order(text: str) -> bool:
    for line in text.replace("\\n", "\n").lower().splitlines():
        first, second, *_ = [*line.split(None, 2), "", ""]
        is_for_a_bot = first.startswith(("@", "/")) or first == "bors"
        order = {first[1:], second} if first.startswith("/") else {second}
        if is_for_a_bot and order.intersection(_ORDERS.split()):
            return True
    return False


def _start(texts: list[str]) -> str:
    from builder_core.text import masking

    text = " ".join(masking.mask_start(next(filter(None, texts)), 10_000).split())
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= _PREVIEW_LENGTH else text[: _PREVIEW_LENGTH - 3] + "..."


def file_texts(command: Command, names: list[str]) -> list[str]:
    return [arguments.file_text(command, name, command.cwd) or "" for name in names[:5]]


def texts_in(fields: dict[str, object]) -> list[str]:
    return [text for name in _TEXT_FIELDS if isinstance(text := fields.get(name), str)]


def json_fields(text: str | None) -> dict[str, object] | None:
    try:
        value = payload.loads(text or "")
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def decides(fields: dict[str, object]) -> bool:
    """Whether the fields can approve, refuse, close or merge."""
    return fields.get("event") not in (None, "COMMENT") or any(
        value not in (None, False)
        and (name in ("state", "state_event") or name.startswith(("auto_merge", "merge_when")))
        for name, value in fields.items()
    )


def of_request(method: str, tail: list[str], fields: dict[str, object], *, is_whole: bool) -> str:
    """`tail` is the path under the repository. `is_whole` says that `fields` lacks none."""
    if decides(fields) or ".." in tail:
        return ""
    is_whole &= not any(mark in name for name in fields for mark in "$`")
    for act, shapes in _REQUESTS.items():
        for shape in shapes.split():
            verb, _, path = shape.partition(":")
            steps = path.split("/")
            fits = len(steps) == len(tail) and all(s in ("*", t) for s, t in zip(steps, tail))
            if verb == method and fits and (is_whole or shape not in _BY_FIELDS):
                return "review-reply" if "in_reply_to" in fields else act
    return ""


def of_documents(documents: list[str]) -> str:
    """The first act of GraphQL documents in which each mutation is routine."""
    acts = []
    for document in documents:
        names = reads.mutations(document)
        if names is None:
            return ""
        can_close = "state" in document or "input:$" in "".join(document.split())
        acts += ["" if n == "updatePullRequest" and can_close else _MUTATIONS.get(n) for n in names]
    return (acts[0] or "") if acts and all(acts) else ""


def folder_place(program: str, cwd: str | None, host: str = "") -> str:
    """The folder's repository, if it is on `host`. It stands in where only an id names one."""
    from builder_core.guards.classifier.forge import place
    from builder_core.guards.classifier.forge.call import Call

    if not cwd or not os.path.isdir(cwd):
        return ""
    here = place.current(Call(Command([program], cwd=cwd)))
    return here.name if here.exact and host in ("", here.name.partition("/")[0]) else ""
