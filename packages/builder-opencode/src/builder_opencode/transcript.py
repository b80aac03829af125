"""opencode's sessions as canonical transcripts. One database holds them all."""

from __future__ import annotations

import os
from collections.abc import Iterator

from builder_core.harness import table, text
from builder_core.harness.transcripts import Log, Position, Summary, Tokens, Turn, Usage, add_usage
from builder_opencode import database, parts, tables
from builder_opencode.conversation import Conversation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RESUME = ("opencode", "--session")

_TITLE_LENGTH = 1000


def logs() -> list[Log]:
    path = database.path()
    if not os.path.isfile(path):
        return []
    found: dict[str, tuple[float, Log]] = {}
    with database.opened(path) as db:
        for source in tables.every(db):
            for session, updated, stamp, streamed in source.stamps():
                own = database.seconds(updated) or 0  # it does not move while a reply streams
                modified = max(own, database.seconds(streamed) or 0) or os.path.getmtime(path)
                log = Log(str(session), path, stamp, modified)
                if log.id not in found or own > found[log.id][0]:
                    found[log.id] = own, log
    return [log for _, log in found.values()]


def summarize(log: Log, earlier: Summary | None) -> Summary:
    """The totals in a session's row include what a fork copied, so this adds up the messages."""
    with database.opened(log.path) as db:
        source, session = tables.find(db, log)
        top, started = _top(source, session.parent), database.seconds(session.start)
        summary = Summary(session.folder, top, started=started, updated=log.modified)
        for message in source.messages(log.id, session.start):
            if message.fields.get("role") == "assistant":
                summary.cut_by = parts.cut_by(message.fields)
                summary.model = text(message.fields, "modelID") or summary.model
                _spend(summary, message)
            elif message.fields.get("role") != "user":
                summary.skipped += 1
            elif not summary.title and not session.parent:
                typed = (parts.typed(part or {}).strip() for _, part in source.parts(message))
                summary.title = next((said[:_TITLE_LENGTH] for said in typed if said), None)
        return summary


def turns(log: Log, position: Position) -> Iterator[Turn]:
    with database.opened(log.path) as db:
        _, session = tables.find(db, log)
        conversation = Conversation(db, log, is_subagent=bool(session.parent))
        yield from conversation.turns(position, session.start)


def _top(source: tables.Tables, session: str | None) -> str | None:
    seen = set()
    while session and session not in seen:
        seen.add(session)
        found = source.session(session)
        session = (found and found.parent) or session
    return session


def _spend(summary: Summary, message: tables.Message) -> None:
    usage, cost = table(message.fields, "tokens"), message.fields.get("cost")
    cache = table(usage, "cache")
    counts: list[Any] = [usage.get("input"), usage.get("output"), usage.get("reasoning", 0)]
    counts += [cache.get("read", 0), cache.get("write", 0)]
    if not all(type(count) is int and 0 <= count < 2**40 for count in counts):
        summary.skipped += 1
    elif any(counts):  # all are 0 until the reply is complete
        fresh, output, reasoning, cache_read, cache_write = counts
        sent = fresh + cache_read + cache_write
        if usage.get("total") != sent + output:  # else the output includes the reasoning
            output += reasoning
        spent = Tokens(fresh, output, cache_read, cache_write)
        summary.tokens = Tokens(*map(sum, zip(summary.tokens or Tokens(), spent)))
        summary.context_tokens = sent or summary.context_tokens
        # opencode writes 0 for a model that it has no price for.
        cost = cost if isinstance(cost, (int, float)) and 0 < cost < 10**6 else None
        used = Usage(summary.model or "", database.seconds(message.created) or 0, spent, cost=cost)
        summary.usage = add_usage(summary.usage, used)
