"""What an agent session is told about its ticket."""

from __future__ import annotations

import os

from builder_core.harness import registry
from builder_core.harness.events import Event
from builder_core.system import cache, repository
from builder_core.text import payload
from builder_core.text.quoting import one_line, quoted
from builder_core.tickets import claims
from builder_core.tickets.claims import Ticket

_HANDBACK_PERCENT = 60
_MAX_TEXT_BYTES = 2500
#: The transcript is read again only after it has grown by this much.
_GROWTH_BYTES = 4000


def _own(event: Event) -> Ticket | None:
    """The ticket of this session's worktree, or the open one that it writes from outside."""
    repo = repository.find(event.cwd)
    if repo is None or not os.path.isdir(claims.folder(repo)):
        return None
    caller = (event.harness, event.session)
    written = (t for t in claims.every(repo) if t.state == claims.OPEN and t.writer() == caller)
    return claims.of_worktree(repo) or next(written, None)


def for_start_text(event: Event) -> str:
    ticket = _own(event)
    if ticket is None:
        return ""
    from builder_core.tickets import wording, writer

    head = f"Ticket {quoted(ticket.id, 80)} ({ticket.state}), in {ticket.worktree}."
    if writer.other_live_writer(ticket, (event.harness, event.session)):
        return f"{head} Another live session writes it. Your role: reader. Change nothing there."
    port = ticket.fields.get("port")
    lines = [
        f"{head} Your role: its one writer, unless your request is to review it. "
        f"Branch: {ticket.branch}. Base: {ticket.base}. Load the ticket skill.",
        f"For a server, use port {port} (BUILDER_PORT)." if port else "",
        wording.as_data(ticket, _MAX_TEXT_BYTES),
    ]
    return "\n".join(filter(None, lines))


def _percent(event: Event, noted: dict[str, object]) -> float | None:
    """Reads only what is new in the transcript, and leaves its place in `noted`."""
    from builder_core.harness.transcripts import Log, Summary, Tokens

    provider = registry.transcript(event.harness)
    if provider is None:
        return None
    stored = payload.table(noted, "summary")
    tokens = stored.get("tokens")
    earlier = Summary(**{**stored, "tokens": tokens and Tokens(*tokens)}) if stored else None
    log = Log(event.session, event.transcript, "", os.path.getmtime(event.transcript))
    summary = provider.summarize(log, earlier)
    while summary.requests and summary.requests.has_more:
        summary = provider.summarize(log, summary)
    # A title is the person's own text, so only the fact that there is one is kept.
    noted["summary"] = {**vars(summary), "title": summary.title and "-", "requests": None}
    window = event.context_window or summary.context_window
    return 100 * summary.context_tokens / window if summary.context_tokens and window else None


def handback_call(event: Event) -> str:
    """Once for each session, when its context is 60% full."""
    if event.subagent or event.tool.passed is False or not os.path.isfile(event.transcript):
        return ""
    ticket = _own(event)
    if (
        not ticket
        or ticket.state != claims.OPEN
        or ticket.writer() != (event.harness, event.session)
    ):
        return ""
    noted = cache.load("context", event.session_key())
    size = os.path.getsize(event.transcript)
    is_due = (
        not noted.get("told") and abs(size - noted.get("size", -_GROWTH_BYTES)) >= _GROWTH_BYTES
    )
    if not is_due:
        return ""
    percent = _percent(event, noted) or 0
    told = percent >= _HANDBACK_PERCENT
    cache.save("context", event.session_key(), {**noted, "size": size, "told": told})
    if not told:
        return ""
    return (
        f"builder: your context is {percent:.0f}% full. Begin the handback of ticket "
        f"{one_line(ticket.id, 80)} now: commit what works, record what is left with "
        "`builder decide`, then run `builder ticket handback --check`."
    )
