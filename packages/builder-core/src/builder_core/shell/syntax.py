"""The tree that the parser builds. A word in it is a list of parts."""

from __future__ import annotations

LITERAL = "literal"
#: $NAME or ${...}
PARAMETER = "parameter"
#: $(...) or backticks
SUBSTITUTION = "substitution"
#: <(...) or >(...)
PROCESS = "process"
ARITHMETIC = "arithmetic"
#: The (...) of NAME=(...)
ARRAY = "array"


class Part:
    __slots__ = ("kind", "quoted", "script", "text", "words")

    def __init__(
        self,
        kind: str,
        text: str,
        quoted: bool = False,
        words: list[list[Part]] | None = None,
        script: list[Chain] | None = None,
    ) -> None:
        self.kind = kind
        #: The value of a literal, or an expansion as it was typed.
        self.text = text
        self.quoted = quoted
        #: What it holds: the items of an array, or the inside of ${...} or $((...)).
        self.words = words
        self.script = script


class Redirect:
    __slots__ = ("descriptor", "operator", "target")

    def __init__(self, descriptor: str, operator: str, target: list[Part]) -> None:
        self.descriptor = descriptor
        self.operator = operator
        #: For a here-document, its body.
        self.target = target


class Simple:
    __slots__ = ("assignments", "redirects", "words")

    def __init__(self) -> None:
        self.assignments: list[list[Part]] = []
        self.words: list[list[Part]] = []
        self.redirects: list[Redirect] = []


class Compound:
    """`kind` is group, subshell, if, case, loop, test or function."""

    __slots__ = ("bodies", "kind", "names", "redirects", "words")

    def __init__(self, kind: str) -> None:
        self.kind = kind
        #: The variables of a loop, or the name of a function.
        self.names: list[str] = []
        #: Words that are expanded but not run, such as the items of a loop.
        self.words: list[list[Part]] = []
        self.bodies: list[list[Chain]] = []
        self.redirects: list[Redirect] = []


class Pipeline:
    __slots__ = ("after", "commands", "hides_status")

    def __init__(self, after: str) -> None:
        #: The && or || before it. Empty for the first of a chain.
        self.after = after
        self.hides_status = False
        self.commands: list[Simple | Compound] = []


class Chain:
    """Pipelines joined by && and ||. A script is a list of chains."""

    __slots__ = ("background", "pipelines")

    def __init__(self) -> None:
        self.pipelines: list[Pipeline] = []
        self.background = False


def alone(command: Simple | Compound) -> list[Chain]:
    """A script of one command."""
    chain = Chain()
    chain.pipelines.append(Pipeline(""))
    chain.pipelines[0].commands.append(command)
    return [chain]


def plain(word: list[Part]) -> str:
    """The text of a word that has no quotes and no expansions, else the empty string."""
    first = word[0] if len(word) == 1 else None
    return first.text if first and first.kind == LITERAL and not first.quoted else ""


def is_assignment(word: list[Part]) -> bool:
    if not word or word[0].kind != LITERAL or word[0].quoted:
        return False
    target, equals, _ = word[0].text.partition("=")
    name, bracket, _ = target.partition("[")
    if not bracket:
        return bool(equals) and name.removesuffix("+").isidentifier()
    return name.isidentifier() and any(
        "]=" in part.text or "]+=" in part.text for part in word if not part.quoted
    )
