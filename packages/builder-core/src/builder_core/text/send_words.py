"""A send in plain words, for a reader who does not know the kinds that rules have."""

from __future__ import annotations

_VERBS = {
    "push": "push to",
    "force-push": "force-push to",
    "push-delete": "delete",
    "forge": "write on",
    "forge-admin": "change",
    "http": "send a request to",
    "publish": "publish to",
    "cloud": "change a cloud service with",
    "remote": "run a command on",
    "copy": "copy files to",
    "message": "send a message to",
    "database": "write to the database",
    "mcp": "call the tool",
    "review": "show code to",
    "self-review": "ask for a review from",
    "other": "run",
    "destroy": "destroy work with",
}


def describe(kind: str, destination: str | None) -> str:
    return f"{_VERBS.get(kind, 'send to')} {destination}" if destination else kind


def of_rule(kind: str, pattern: str) -> str:
    """A rule also shows its kind, which the person types to add one like it."""
    words = describe(kind, pattern)
    return words if words.startswith(f"{kind} ") else f"{kind} ({words})"
