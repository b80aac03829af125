"""Whether a database statement only reads."""

from __future__ import annotations

from builder_core.guards.classifier.verbs import names

_READS = names("""
    select with show explain describe desc values table use set begin start commit rollback end
    pragma help list exists match return declare fetch close go print status exit quit from
""")
_WRITES = names("""
    insert update delete merge into create drop alter truncate grant revoke setval nextval global
    persist pg_terminate_backend pg_cancel_backend pg_reload_conf exec execute password detach
""")
_MONGO_WRITES = (
    *("insert", "update", "delete", "remove", "drop", "create", "replace", "save", "bulkwrite"),
    *("findandmodify", "findoneand", "rename", "grant", "revoke", "shutdown", "runcommand"),
    *("admincommand", "reconfig", "stepdown", "initiate", "killop", "ensureindex", "load"),
)


def _statements(text: str) -> list[list[str]]:
    """The lower-case words of each statement, without strings and comments."""
    kept: list[str] = []
    place = 0
    while place < len(text):
        letter, pair = text[place], text[place : place + 2]
        closer = letter if letter in "'\"`" else {"--": "\n", "/*": "*/"}.get(pair)
        if closer:
            end = text.find(closer, place + 1)
            place = len(text) if end < 0 else end + len(closer)
            kept.append(" ")
            continue
        # A client's own command starts at a backslash, with no semicolon before it.
        plain = letter if letter.isalnum() or letter in "_;$" else " "
        kept.append(";\\" if letter == "\\" else plain)
        place += 1
    return [words for part in "".join(kept).lower().split(";") if (words := part.split())]


def sql_reads(text: str) -> bool:
    for words in _statements(text):
        first = words[0]
        if first in ("copy", "\\copy"):
            reads = "to" in words and not _WRITES.intersection(words)
        elif first.startswith("\\"):
            runs = first in ("\\i", "\\ir", "\\include", "\\gexec", "\\", "\\password")
            reads = not runs and not _WRITES.intersection(words)
        elif first in ("show", "describe", "desc") or (
            first == "explain" and "analyze" not in words
        ):
            reads = True
        else:
            changes = any(
                word in _WRITES and (before, word) != ("for", "update")
                for before, word in zip(words, words[1:])
            )
            reads = first in _READS and not changes and not (first == "match" and "set" in words)
        if not reads:
            return False
    return True


def mongo_reads(text: str) -> bool:
    if "$out" in text or "$merge" in text:
        return False
    for before in text.lower().split("(")[:-1]:
        method = before.rpartition(".")[2].strip()
        if method.isalpha() and method.startswith(_MONGO_WRITES):
            return method.endswith("command") and "ping" in text and len(text) < 60
    return True
