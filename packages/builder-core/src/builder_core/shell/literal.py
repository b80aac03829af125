"""Read only the shell text whose meaning no shell, variable or file can change.

The reader finds all that a text can run, and looks through wrappers. A call that builder lets go
with no question needs the opposite: each word exactly as it will run.
"""

from __future__ import annotations

from builder_core.shell.limits import MAX_SIZE, Budget, UnreadableError
from builder_core.shell.parser import Parser
from builder_core.shell.syntax import LITERAL, Compound, Part, Simple, plain

_SIGNS = "-_./:=,@%+"
_HARMLESS_REDIRECTS = (("2", ">&", "1"), ("2", ">", "/dev/null"), ("", ">", "/dev/null"))


def _is_literal(part: Part) -> bool:
    is_bare = all(letter.isalnum() or letter in _SIGNS for letter in part.text)
    return part.kind == LITERAL and (part.quoted or is_bare)


def _words(command: Simple | Compound) -> list[str]:
    if isinstance(command, Compound) or command.assignments:
        return []
    redirects = ((r.descriptor, r.operator, plain(r.target)) for r in command.redirects)
    if any(redirect not in _HARMLESS_REDIRECTS for redirect in redirects):
        return []
    if not all(_is_literal(part) for word in command.words for part in word):
        return []
    return ["".join(part.text for part in word) for word in command.words]


def commands(text: str) -> list[list[str]]:
    """The words of each command in a list. Empty if the text has more than that, such as a pipe."""
    # `$[` is arithmetic, and shells differ on where `$'` and a line with a control character end.
    is_odd = "$[" in text or "$'" in text or any(c < " " and c not in "\n\t" for c in text)
    if is_odd or len(text) > MAX_SIZE:
        return []
    try:
        chains = Parser(text, Budget(len(text))).script(("",))
    except (UnreadableError, RecursionError):
        return []
    found = [
        []
        if chain.background or pipeline.hides_status or len(pipeline.commands) != 1
        else _words(pipeline.commands[0])
        for chain in chains
        for pipeline in chain.pipelines
    ]
    return found if all(found) else []
