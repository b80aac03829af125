"""Read words: quotes, expansions and the bodies of here-documents."""

from __future__ import annotations

from builder_core.shell.limits import Budget, ShellSyntaxError
from builder_core.shell.syntax import (
    ARITHMETIC,
    ARRAY,
    LITERAL,
    PARAMETER,
    PROCESS,
    SUBSTITUTION,
    Chain,
    Part,
    Redirect,
    is_assignment,
)

BREAKS = frozenset(" \t\n;&|()<>")
NAME = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_ACTIVE = frozenset("\\'\"$`")
WORD_STOPS = BREAKS | _ACTIVE
_QUOTED_STOPS = frozenset('\\"$`')
_BRACKET_STOPS = _ACTIVE | frozenset("()[]{}")


class Scanner:
    """Words hold commands and commands hold words, so the parser completes this class."""

    def __init__(self, text: str, budget: Budget) -> None:
        self.text = text
        self.place = 0
        self.budget = budget
        #: The here-documents that start after the next newline.
        self.pending: list[Redirect] = []
        self._substitutions = 0
        self._not_arithmetic: set[int] = set()

    def script(self, closers: tuple[str, ...], into: list[Chain] | None = None) -> list[Chain]:
        raise NotImplementedError

    def error(self, what: str, place: int | None = None) -> ShellSyntaxError:
        return ShellSyntaxError(what, self.text, self.place if place is None else place)

    def unexpected(self) -> ShellSyntaxError:
        found = self.text[self.place : self.place + 1]
        return self.error(f"an unexpected {found!r}" if found else "an unexpected end")

    def take(self, token: str) -> bool:
        found = self.text.startswith(token, self.place)
        if found:
            self.place += len(token)
        return found

    def until(self, stops: frozenset[str]) -> str:
        self.budget.count_piece()
        text, start = self.text, self.place
        end, size = start, len(text)
        while end < size and text[end] not in stops:
            end += 1
        self.place = end
        return text[start:end]

    def skip(self, newlines: bool = False) -> str:
        """Pass blanks and comments, and return the next character."""
        text = self.text
        while True:
            char = text[self.place : self.place + 1]
            if char == " " or char == "\t":
                self.place += 1
            elif char == "#":
                self.place = self._line_end()
            elif char == "\n" and newlines:
                self.place += 1
                pending, self.pending = self.pending, []
                for redirect in pending:
                    self._here_document(redirect)
            elif char != "\\" or not self.take("\\\n"):
                return char

    def word(self, patterns: bool = True) -> list[Part]:
        """With `patterns`, a parenthesis is part of the word: an extglob or a zsh glob."""
        text, start = self.text, self.place
        parts: list[Part] = []
        while True:
            literal = self.until(WORD_STOPS)
            while self.take("\\\n"):
                # Joined, so that a name that is split over two lines is still a name.
                literal += self.until(WORD_STOPS)
            if literal:
                parts.append(Part(LITERAL, literal))
            place = self.place
            char = text[place : place + 1]
            if char in _ACTIVE:
                self._active(parts, False)
            elif char == "(" and literal == "=" and place == start + 1 and patterns:
                self.place += 1
                parts[0] = self._substitution(PROCESS, start, False)
            elif char == "(" and literal.endswith("=") and is_assignment(parts[:8]):
                parts.append(self._array())
            elif char == "(" and patterns:
                self.place += 1
                parts += [Part(LITERAL, "("), *self._bracketed("(", ")"), Part(LITERAL, ")")]
            elif (char == "<" or char == ">") and self.take(char + "("):
                parts.append(self._substitution(PROCESS, place, False))
            elif place == start:
                raise self.unexpected()
            else:
                return parts

    def arithmetic(self, start: int, quoted: bool = False) -> Part | None:
        """Read ((...)), unless it turns out to be two subshells."""
        opening, pending = self.place, self.pending
        if opening in self._not_arithmetic or not self.take("(("):
            return None
        waiting = len(pending)
        inside = self._bracketed("(", ")")
        if self.take(")"):
            return Part(ARITHMETIC, self.text[start : self.place], quoted, [inside])
        self.budget.spend((self.place - opening) // 2)
        self._not_arithmetic.add(opening)
        del pending[waiting:]
        self.place = opening
        return None

    def _line_end(self) -> int:
        end = self.text.find("\n", self.place)
        return len(self.text) if end < 0 else end

    def _active(self, parts: list[Part], quoted: bool) -> None:
        """Read the quote, escape or expansion that starts here."""
        text, start = self.text, self.place
        char, following = text[start], text[start + 1 : start + 2]
        self.place += 1
        if char == "\\":
            self.place += len(following)
            if following != "\n":
                parts.append(Part(LITERAL, following or char, True))
        elif char == "'":
            self.place = text.find("'", start + 1) + 1
            if not self.place:
                raise self.error("an unclosed '", start)
            parts.append(Part(LITERAL, text[start + 1 : self.place - 1], True))
        elif char == '"':
            self._quoted(parts, '"')
        elif char == "`":
            parts.append(self._backticks(start, quoted))
        elif following == "(":
            part = self.arithmetic(start, quoted)
            if not part:
                self.place += 1
                part = self._substitution(SUBSTITUTION, start, quoted)
            parts.append(part)
        elif following == "{" or following == "[":
            self.place += 1
            kind, closer = (PARAMETER, "}") if following == "{" else (ARITHMETIC, "]")
            inside = self._bracketed(following, closer, quoted)
            parts.append(Part(kind, text[start : self.place], quoted, [inside]))
        elif following == "'" and not quoted:
            from builder_core.shell.escapes import unescape

            self.place += 1
            parts.append(Part(LITERAL, unescape(self._escaped("'", start)), True))
        elif following and following in "0123456789@*#?$!-":
            self.place += 1
            parts.append(Part(PARAMETER, char + following, quoted))
        elif following in NAME:
            while text[self.place : self.place + 1] in NAME:
                self.place += 1
            parts.append(Part(PARAMETER, text[start : self.place], quoted))
        elif quoted or following != '"':
            parts.append(Part(LITERAL, "$", True))

    def _quoted(self, parts: list[Part], closer: str) -> None:
        """The inside of double quotes. With no closer, the body of a here-document."""
        text, start, before = self.text, self.place - 1, len(parts)
        while True:
            literal = self.until(_QUOTED_STOPS)
            if literal:
                parts.append(Part(LITERAL, literal, True))
            char = text[self.place : self.place + 1]
            if char == closer:
                self.place += len(closer)
                if len(parts) == before:
                    parts.append(Part(LITERAL, "", True))
                return
            if not char:
                raise self.error('an unclosed "', start)
            if char == '"' or (
                char == "\\" and text[self.place + 1 : self.place + 2] not in "\\$`\n" + closer
            ):
                self.place += 1
                parts.append(Part(LITERAL, char, True))
            else:
                self._active(parts, True)

    def _bracketed(self, opener: str, closer: str, quoted: bool = False) -> list[Part]:
        self.budget.descend()
        start, level = self.place - 1, 0
        parts: list[Part] = []
        while True:
            literal = self.until(_BRACKET_STOPS)
            if literal:
                parts.append(Part(LITERAL, literal, quoted))
            char = self.text[self.place : self.place + 1]
            if not char:
                raise self.error(f"an unclosed {opener}", start)
            if char in _ACTIVE and not (quoted and char == "'" and self._is_apostrophe()):
                self._active(parts, quoted)
                continue
            self.place += 1
            # The first } ends ${...}, whatever { came before it.
            level += (char == opener != "{") - (char == closer)
            if level < 0:
                self.budget.ascend()
                return parts
            parts.append(Part(LITERAL, char, quoted))

    def _is_apostrophe(self) -> bool:
        """In "${x:-'...'}" the quotes hide a double quote or a brace, but no substitution."""
        end = self.text.find("'", self.place + 1)
        inside = self.text[self.place + 1 : end] if end > 0 else ""
        return end < 0 or "$(" in inside or "`" in inside or '}"' in inside

    def _array(self) -> Part:
        self.budget.descend()
        start = self.place
        self.place += 1
        items = []
        while self.skip(True) != ")":
            items.append(self.word())
        self.place += 1
        self.budget.ascend()
        return Part(ARRAY, self.text[start : self.place], False, items)

    def _substitution(self, kind: str, start: int, quoted: bool) -> Part:
        outer, self.pending = self.pending, []
        self._substitutions += 1
        self.budget.descend()
        script = self.script((")",))
        self.budget.ascend()
        self._substitutions -= 1
        self.place += 1
        outer += self.pending
        self.pending = outer
        return Part(kind, self.text[start : self.place], quoted, None, script)

    def _escaped(self, closer: str, start: int) -> str:
        """The text up to the first `closer` that has no backslash."""
        first, stops = self.place, frozenset((closer, "\\"))
        while True:
            self.until(stops)
            if self.place >= len(self.text):
                raise self.error(f"an unclosed {closer}", start)
            if self.take(closer):
                return self.text[first : self.place - 1]
            self.place += 2

    def _backticks(self, start: int, quoted: bool) -> Part:
        pieces = self._escaped("`", start).split("\\\\")
        for char in '`$"' if quoted else "`$":
            pieces = [piece.replace("\\" + char, char) for piece in pieces]
        script: list[Chain] = []
        depth = self.budget.depth
        self.budget.descend()
        try:
            self._inner("\\".join(pieces)).script(("",), script)
        except ShellSyntaxError:
            # bash parses backticks only as it runs them. A fault ends them, but not the rest.
            pass
        self.budget.depth = depth
        return Part(SUBSTITUTION, self.text[start : self.place], quoted, None, script)

    def _inner(self, text: str) -> Scanner:
        self.budget.spend(len(text) // 4)
        return type(self)(text, self.budget)

    def _here_document(self, redirect: Redirect) -> None:
        delimiter = "".join(part.text for part in redirect.target)
        literal = any(part.quoted for part in redirect.target)
        lines = []
        while self.place < len(self.text):
            pieces = []
            while True:
                end = self._line_end()
                line, self.place = self.text[self.place : end], min(end + 1, len(self.text))
                if literal or (len(line) - len(line.rstrip("\\"))) % 2 == 0:
                    break
                pieces.append(line[:-1])
            line = "".join(pieces) + line
            if redirect.operator == "<<-":
                line = line.lstrip("\t")
            if line == delimiter:
                break
            if self._substitutions and not pieces and line.startswith(delimiter):
                rest = line[len(delimiter) :]
                if rest.lstrip().startswith(")"):
                    self.place = end - len(rest)
                    break
            lines.append(line + "\n")
        body = "".join(lines)
        redirect.target = [Part(LITERAL, body, True)]
        if not literal and ("$" in body or "`" in body or "\\" in body):
            depth = self.budget.depth
            redirect.target = []
            try:
                self._inner(body)._quoted(redirect.target, "")
            except ShellSyntaxError:
                # As with backticks: only the substitutions before the fault run.
                redirect.target = [Part(PARAMETER, body, True, [redirect.target])]
            self.budget.depth = depth
