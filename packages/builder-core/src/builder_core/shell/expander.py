"""Turn the words of the tree into arguments, as far as the text makes them certain."""

from __future__ import annotations

from builder_core.shell.limits import Budget
from builder_core.shell.scanner import NAME
from builder_core.shell.scope import ARGUMENTS, HOLE, Holes, Scope
from builder_core.shell.syntax import ARITHMETIC, ARRAY, LITERAL, PARAMETER, Chain, Part


class Expander:
    """Expansions run commands, so the walker completes this class."""

    def __init__(self, scope: Scope, holes: Holes, budget: Budget) -> None:
        self.scope = scope
        self.holes = holes
        self.budget = budget
        #: What each <(...) prints, by its mark.
        self.process_output: dict[str, str | None] = {}

    def substitute(self, script: list[Chain]) -> str | None:
        """Run it in a subshell, and return what it prints if that is known."""
        raise NotImplementedError

    def fields(self, word: list[Part]) -> list[str]:
        """The arguments that one word gives."""
        if len(word) == 1 and word[0].kind == LITERAL:
            text = word[0].text
            if word[0].quoted or ("{" not in text and not text.startswith("~")):
                self.budget.copy(text)
                return [text]
        words = [word]
        bare = "".join(part.text for part in word if part.kind == LITERAL and not part.quoted)
        if "{" in bare and ("," in bare or ".." in bare):
            from builder_core.shell.braces import expand_braces

            words = expand_braces(word)
            # An expansion that gives up has done this much work too.
            self.budget.spend(len(bare) if len(words) > 1 else 64 * bare.count("{"))
        fields: list[list[str]] = []
        for parts in words:
            is_open = False
            for place, part in enumerate(parts):
                value = self._literal(parts, place) if part.kind == LITERAL else self._value(part)
                pieces = [value] if isinstance(value, str) else value
                splits = not part.quoted and part.kind != LITERAL
                if splits:
                    pieces = self._split(" ".join(pieces), part)
                for number, piece in enumerate(pieces):
                    self.budget.copy(piece)
                    is_open = is_open and not number
                    if is_open:
                        fields[-1].append(piece)
                    elif piece or not splits:
                        fields.append([piece])
                        is_open = True
        return ["".join(field) for field in fields]

    def string(self, word: list[Part]) -> str:
        """The value of a word that is not split, as in an assignment."""
        pieces = []
        for place, part in enumerate(word):
            value = self._literal(word, place) if part.kind == LITERAL else self._value(part)
            pieces.append(value if isinstance(value, str) else " ".join(value))
            self.budget.copy(pieces[-1])
        return "".join(pieces)

    def assign(self, word: list[Part]) -> str:
        """Carry out NAME=VALUE, and return the name."""
        target, _, start = word[0].text.partition("=")
        name = target.partition("[")[0].removesuffix("+")
        value: str | list[str] | None
        if "[" in target:
            self.string(word)
            value = None
        elif word[-1].kind == ARRAY and len(word) == 2:
            value = []
            for item in word[-1].words or ():
                value += self.fields(item)
            if target.endswith("+"):
                before = self.scope.get(name)
                value = before + value if isinstance(before, list) else None
                self.budget.spend(len(value or ()) // 4)
        else:
            value = self.string([Part(LITERAL, start), *word[1:]])
            if target.endswith("+"):
                known = self.scope.text(name)
                value = None if known is None or len(known) > 4096 else known + value
        self.scope.assign(name, value)
        return name

    def forget_names(self, expression: str) -> None:
        """Arithmetic can assign to any variable that it names."""
        if "=" in expression or "++" in expression or "--" in expression:
            self.budget.spend(len(expression) // 4)
            for name in "".join(char if char in NAME else " " for char in expression).split():
                if name.isidentifier():
                    self.scope.assign(name, None)

    def _literal(self, word: list[Part], place: int) -> str:
        part = word[place]
        if place or part.quoted or not part.text.startswith("~"):
            return part.text
        user, slash, rest = part.text.partition("/")
        if len(word) > 1 and not slash:
            return part.text
        home = self.scope.text("HOME") if user == "~" else None
        return (home or self.holes.mark(user)) + slash + rest

    def _split(self, value: str, part: Part) -> list[str]:
        """An empty piece at either end stands for a separator there."""
        separators = self.scope.table.get("IFS", " \t\n")
        if not isinstance(separators, str) or HOLE in separators or len(separators) > 16:
            return [self.holes.mark(part.text)]
        for separator in separators[1:]:
            value = value.replace(separator, separators[0])
        return value.split(separators[0]) if separators else [value]

    def _value(self, part: Part) -> str | list[str]:
        value: str | list[str] | None = None
        if part.script is not None:
            output = self.substitute(part.script)
            if part.text[0] in "<>=":
                self.process_output[self.holes.mark(part.text)] = output
            elif output is not None:
                value = output.rstrip("\n")
        elif part.kind == PARAMETER and part.words is None:
            value = self._variable(part.text[1:])
        elif part.kind == PARAMETER and part.words and part.text.startswith("${"):
            value = self._braced(part, part.words[0])
        else:
            self.budget.descend()
            for word in part.words or ():
                self.string(word)
            self.budget.ascend()
            if part.kind == ARITHMETIC:
                self.forget_names(part.text)
        return self.holes.mark(part.text) if value is None else value

    def _variable(self, name: str) -> str | list[str] | None:
        if name.isdecimal() and len(name) < 9:
            arguments, number = self.scope.get(ARGUMENTS), int(name)
            if not number:
                return self.scope.text("0")
            if not isinstance(arguments, list):
                return None
            # An unknown argument can be any number of words, so those after it have no sure place.
            self.budget.spend(min(number, len(arguments)))
            if any(argument.startswith(HOLE) for argument in arguments[: number - 1]):
                return None
            return arguments[number - 1] if number <= len(arguments) else ""
        whole = name in ("@", "*") or name.endswith(("[@]", "[*]"))
        base = name[:-3] if whole else name
        if name not in ("@", "*") and not base.isidentifier():
            return None
        value = self.scope.get(base or ARGUMENTS)
        if isinstance(value, list) and whole:
            self.budget.spend(len(value))
            return " ".join(value) if "*" in name else value
        # For a value that is unknown from end to end, the variable's name says the most.
        if isinstance(value, str) and not (len(value) == 2 and value[0] == HOLE):
            return value
        return None

    def _braced(self, part: Part, inside: list[Part]) -> str | list[str] | None:
        text = part.text[2:-1]
        value = self._variable(text)
        if value is not None:
            return value
        size = 0
        while text[size : size + 1] in NAME:
            size += 1
        name, operator = text[:size], text[size : size + 2]
        known = self._variable(name)
        if operator in (":-", ":=", ":?") and known and HOLE not in known:
            return known
        self.budget.descend()
        checkpoint = self.scope.checkpoint()
        expanded = self.string(inside)
        self.scope.doubt(checkpoint)
        self.budget.ascend()
        if operator == ":=" or operator.startswith("="):
            self.scope.assign(name, None)
        if operator == ":-" and known == "" and (part.quoted or len(inside) == 1):
            return expanded[size + 2 :]
        return None
