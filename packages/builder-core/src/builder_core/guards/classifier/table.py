"""The form in which a family states a tool's grammar."""

from __future__ import annotations

from builder_core.guards.classifier import verbs
from builder_core.guards.classifier.call import Call, is_here
from builder_core.guards.classifier.send import Send
from builder_core.shell.command import Command

#: No tool nests its subcommands deeper than this.
_DEPTH = 8
_LISTS = verbs.names("list ls show describe")
_NEVER_GROUPS = verbs.names("create delete update add remove rm set put run exec")


class Tool:
    """Each field is a space-separated list.

    A subcommand is its words joined by dots: `dist-tag.add`. `*` is any one word, `a|b` is either,
    and `.` is the tool with no subcommand. The longest match decides, and `quiet` wins a tie.
    """

    def __init__(
        self,
        sends: str = "",
        quiet: str = "",
        *,
        by_verb: bool = False,
        nouns: str = "",
        flags: str = "",
        dry: str = "",
        valued: str = "",
        where: str = "",
        endpoint: str = "",
        operand: bool = False,
        name: str = "",
        kind: str = "",
    ) -> None:
        self.sends = sends
        self.quiet = quiet
        #: The tool is the client of a service, so any other subcommand sends if its verb writes.
        self.by_verb = by_verb
        #: Groups of subcommands whose names look like verbs.
        self.nouns = nouns
        #: Options that make any call a send.
        self.flags = flags
        #: Options that keep a call on this machine, besides `--dry-run`.
        self.dry = dry
        #: Other options that take a value.
        self.valued = valued
        #: The options and `$VARIABLES` that name the destination. A comma parts its pieces.
        self.where = where
        #: Those that name the server. Loopback or a path there keeps the call on this machine.
        self.endpoint = endpoint
        #: The word after the subcommand names the destination.
        self.operand = operand
        #: The prefix of the destination, where several programs share one.
        self.name = name
        #: The kind, where it is not the family's.
        self.kind = kind

    def parse(self, command: Command) -> Call:
        return Call(command, f"{self.valued} {self.where} {self.endpoint}".replace(",", " "))

    def action(self, call: Call) -> tuple[str, list[str]] | None:
        """The subcommand that sends and the words after it, or None."""
        if call.asks_for_help or ("-h" not in call.valued and call.has("-h")):
            return None
        if call.is_on(["--dry-run", *self.dry.split()]) and not call.has("--no-dry-run"):
            return None
        words, doubtful = _operands(call)
        if words[:1] == ["help"]:
            return None
        flag = next((flag for flag in self.flags.split() if call.is_on([flag])), None)
        # An unlisted option may have taken the first words as values, so try after them too.
        for start in range(len(words) + 1):
            sending, quiet = (_longest(text, words[start:]) for text in (self.sends, self.quiet))
            if quiet >= max(sending, 0):
                return None
            if sending >= 0 and (sending or not start):
                return " ".join(words[start : start + sending]), words[start + sending :]
            if start not in doubtful:
                break
        if flag:
            return flag, []
        return self._verb(words, doubtful) if self.by_verb else None

    def _verb(self, words: list[str], doubtful: set[int]) -> tuple[str, list[str]] | None:
        nouns = [*self.nouns.split(), "version", "versions"]
        # The name of a group can be a verb too, so it decides only if nothing surer does.
        ranked = sorted(range(len(words)), key=lambda at: (words[at] in nouns, at in doubtful))
        for place in ranked:
            word, rest = words[place], words[place + 1 :]
            if not word.replace("-", "").replace("_", "").isalnum() or (
                word in nouns and not place
            ):
                continue
            verb = (verbs.parts(word[:60]) or [""])[0]
            if verb in verbs.READS:
                return None
            if verb in verbs.WRITES:
                is_group = verb not in _NEVER_GROUPS and not _LISTS.isdisjoint(rest[:2])
                return None if is_group else (" ".join(words[: place + 1]), rest)
        return None

    def judge(self, command: Command, kind: str) -> list[Send]:
        call = self.parse(command)
        found = self.action(call)
        endpoint = call.setting(self.endpoint)
        if found is None or (endpoint and is_here(endpoint)):
            return []
        action, rest = found
        pieces = [endpoint, *map(call.setting, self.where.split(","))]
        if self.operand and rest:
            if "://" in rest[0] and is_here(rest[0]):
                return []
            pieces.append(rest[0])
        if not any(pieces):
            # A service's client works on an account, and any other tool on its folder's project.
            pieces = ["default" if self.by_verb and not self.where else call.folder()]
        kind = self.kind or kind
        why = f"{command.program} {action}".strip()[:80] + " " + _EFFECTS.get(kind, "sends data")
        return call.send(kind, f"{self.name or command.program}:", *pieces, why=why)


_EFFECTS = {
    "publish": "changes a registry",
    "cloud": "changes a service",
    "copy": "changes remote storage",
    "message": "sends a message",
    "database": "writes to a database",
    "remote": "acts on another machine",
}


def _operands(call: Call) -> tuple[list[str], set[int]]:
    """The first operands, and the places of those that may be the value of an unlisted option."""
    words: list[str] = []
    doubtful: set[int] = set()
    option = ""
    for word in call.command.words[1:]:
        if len(words) >= _DEPTH or word == "--":
            break
        if option in call.valued:
            option = ""
        elif word.startswith(("-", "+")):
            option = "" if "=" in word else word
        else:
            if option:
                doubtful.add(len(words))
            # Some tools join a group and its verb with a colon, as in `config:set`.
            joined = not words and ":" in word and word.replace(":", "").replace("-", "").isalpha()
            words += word.split(":")[:_DEPTH] if joined else [word]
            option = ""
    return words, doubtful


def _longest(patterns: str, words: list[str]) -> int:
    """The length of the longest subcommand that starts the words, or -1."""
    best = -1
    for pattern in patterns.split():
        steps = pattern.split(".")
        if pattern == ".":
            best = best if words else 0
        elif len(steps) <= len(words) and all(
            step == "*" or word in step.split("|") for step, word in zip(steps, words)
        ):
            best = max(best, len(steps))
    return best


def by_program(tools: dict[str, Tool]) -> dict[str, Tool]:
    """One entry for each program. A key's first name is the prefix of the destination."""
    for programs, tool in tools.items():
        tool.name = tool.name or programs.split()[0]
    return {program: tool for programs, tool in tools.items() for program in programs.split()}
