"""What the shell's own commands do to its state, and what the simplest programs print."""

from __future__ import annotations

from builder_core.shell.limits import Budget
from builder_core.shell.options import Options
from builder_core.shell.scope import (
    ARGUMENTS,
    FOLDER,
    FOLDER_STACK,
    FUNCTION,
    HOLE,
    LEFT,
    PIPEFAIL,
    TEMPORARY,
    Scope,
    join_folder,
)

DECLARERS = frozenset(("export", "declare", "typeset", "local", "readonly"))
_READERS = frozenset(("read", "mapfile", "readarray", "getopts"))


def apply(words: list[str], scope: Scope, budget: Budget) -> None:
    name = words[0]
    if name in ("cd", "chdir", "pushd", "popd"):
        _change_folder(name, words[1:], scope)
    elif name == "exit" or name == "return":
        if not is_failure(words):
            scope.set(LEFT, None)
    elif name == "set":
        _set(words[1:], scope)
    elif name == "shift":
        arguments = scope.get(ARGUMENTS)
        if isinstance(arguments, list) and words[1:] in ([], ["1"]):
            budget.spend(len(arguments) // 4)
            unsure = any(argument.startswith(HOLE) for argument in arguments[:1])
            scope.set(ARGUMENTS, None if unsure else arguments[1:])
        else:
            scope.set(ARGUMENTS, None)
    elif name == "unset":
        options = Options(words[1:])
        for target in options.operands:
            if options.has("-f") or FUNCTION + target in scope.table:
                scope.set(FUNCTION + target, None)
            if not options.has("-f"):
                variable = target.partition("[")[0]
                scope.set(variable, " \t\n" if target == "IFS" else None)
                scope.export(variable, False)
    elif name in DECLARERS:
        # Only a form such as `builtin export` gets here.
        scope.forget_variables()
    elif name in _READERS or (name == "printf" and words[1:2] == ["-v"]):
        for target in words[2:3] if name == "printf" else words[1:]:
            if target.isidentifier():
                scope.assign(target, None)


def is_failure(words: list[str]) -> bool:
    """Whether `exit` or `return` with these words is sure to give a status other than 0."""
    status = words[1] if len(words) == 2 else ""
    return status.isdecimal() and len(status) < 4 and int(status) % 256 != 0


def output(words: list[str], stdin: str | None, scope: Scope, budget: Budget) -> str | None:
    """What the command prints, where the text shows it."""
    name = words[0].rpartition("/")[2]
    if name == "echo":
        first = 1
        while first < len(words) and words[first][:1] == "-" and words[first][1:].isalpha():
            if words[first][1:].strip("neE"):
                break
            first += 1
        flags, text = "".join(words[1:first]), " ".join(words[first:])
        if "e" in flags:
            from builder_core.shell.escapes import unescape

            text = unescape(text)
        return text if "n" in flags else text + "\n"
    if name == "printf":
        from builder_core.shell.escapes import printf

        rest = words[2:] if words[1:2] == ["--"] else words[1:]
        return printf(rest[0], rest[1:], budget) if rest and rest[0] != "-v" else None
    if name == "tee" or (name == "cat" and words[1:] in ([], ["-"])):
        return stdin
    if name == "pwd" and len(words) == 1 and scope.cwd:
        return scope.cwd + "\n"
    if name == "mktemp":
        options = Options(words[1:], ("-t",))
        is_temporary = all(word.startswith("/tmp/") for word in options.operands)
        if is_temporary and {flag for flag, _ in options.pairs} - {"-t"} == {"-d"}:
            return f"{TEMPORARY}{scope.checkpoint()}\n"
    return None


def _change_folder(name: str, arguments: list[str], scope: Scope) -> None:
    options = Options(arguments, in_order=True)
    operands, here, stack = options.operands, scope.cwd, scope.get(FOLDER_STACK)
    path = operands[0] if len(operands) == 1 else None
    if name in ("pushd", "popd"):
        rotates = bool(options.pairs) or (name == "popd") == bool(operands)
        if rotates or (path or "").startswith("+"):
            path, stack = None, None
        elif not isinstance(stack, list) or len(stack) > 100:
            stack = None
        elif name == "pushd":
            stack = [*stack, here or HOLE]
        else:
            # A shell that lives on between calls can have a stack from before this text.
            path, stack = stack[-1] if stack else None, stack[:-1]
        scope.set(FOLDER_STACK, stack)
    elif not operands:
        path = scope.text("HOME")
    if path == "-":
        path = scope.text("OLDPWD")
    scope.set("OLDPWD", here)
    scope.set(FOLDER, None if path is None else join_folder(here, path))


def _set(arguments: list[str], scope: Scope) -> None:
    for place, argument in enumerate(arguments):
        previous = arguments[place - 1] if place else ""
        if previous.startswith(("-", "+")) and previous.endswith("o"):
            if argument == "pipefail":
                scope.set(PIPEFAIL, "on" if previous[0] == "-" else "")
            elif argument == "noexec":
                scope.set(LEFT, None)
        elif argument == "--" or not argument.startswith(("-", "+")):
            scope.set(ARGUMENTS, arguments[place + (argument == "--") :])
            return
        elif argument[0] == "-" and ("n" in argument or "t" in argument):
            scope.set(LEFT, None)
