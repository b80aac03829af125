"""Take one wrapper off a command."""

from __future__ import annotations

from builder_core.shell.expander import Expander
from builder_core.shell.options import Options
from builder_core.shell.scope import Call, join_folder
from builder_core.shell.wrappers import MAPPERS, SHELLS, SUBCOMMANDS, WRAPPERS, Wrapper

STDIN_PATHS = ("-", "/dev/stdin", "/dev/fd/0")


def unwrap(call: Call, program: str, expander: Expander) -> list[Call]:
    """What it runs. Nothing, if this use of the program is no wrapper."""
    if program in SHELLS:
        return _shell(call, program, expander)
    if program in MAPPERS:
        from builder_core.shell.mappers import mapped

        return mapped(call, program, expander)
    if program.startswith(("python", "pypy")):
        return _python(call, program)
    for name in SUBCOMMANDS.get(program, ()):
        rest, pairs = call.words[1:], []
        for subcommand in name.split()[1:]:
            options = Options(rest, _valued(WRAPPERS[name]), in_order=True)
            if options.operands[:1] != [subcommand]:
                break
            rest = options.operands[1:]
            pairs += options.pairs
        else:
            return _by_table(call, name, rest, pairs)
    return _by_table(call, program, call.words[1:], []) if program in WRAPPERS else []


def _valued(wrapper: Wrapper) -> list[str]:
    return f"{wrapper.valued} {wrapper.folder} {wrapper.script}".split()


def _by_table(
    call: Call, name: str, rest: list[str], pairs: list[tuple[str, str | None]]
) -> list[Call]:
    wrapper = WRAPPERS[name]
    traits, valued = wrapper.traits.split(), _valued(wrapper)
    if name in ("env", "su", "runuser") and rest[:1] == ["-"]:
        rest = ["-i", *rest[1:]]
    options = Options(rest, valued, in_order=True)
    words = options.operands[wrapper.skip :]
    if "dashes" in traits and "--" in rest:
        place = rest.index("--")
        options, words = Options(rest[:place], valued), rest[place + 1 :]
    elif "needs-dashes" in traits:
        return []
    elif name == "runuser" and options.has("-u", "--user"):
        words = options.operands
    elif "mixed" in traits:
        options, words = Options(rest, valued), []
    elif wrapper.skip and words and words[0].startswith("-"):
        later = Options(words, valued, in_order=True)
        options.pairs += later.pairs
        words = later.operands
    options.pairs[:0] = pairs
    if options.has("--help", "--version", *wrapper.inert.split()):
        return []

    inner = call.inner(name, words, options.value(*wrapper.script.split()))
    inner.same_shell = call.same_shell and "same" in traits
    inner.fresh = call.fresh or "fresh" in traits
    if "detached" in traits or options.has(*wrapper.detach.split()):
        inner.decides = False
    folder = options.value(*wrapper.folder.split())
    if folder is not None:
        inner.cwd = join_folder(call.cwd, folder)
    if name == "env":
        _env(inner, options)
    if "assigns" in traits:
        _take_assignments(inner)
    words = inner.words
    if inner.script is not None:
        inner.words = []
    elif not words:
        if "shell" not in traits or call.stdin is None:
            return []
        if name in ("sudo", "doas") and not options.has("-s", "-i", "--shell", "--login"):
            return []
        inner.script = call.stdin
        inner.feed(None)
    elif ("joins" in traits and not options.has("-x", "--exec")) or (
        "line" in traits and len(words) == 1 and " " in words[0]
    ):
        inner.words, inner.script = [], " ".join(words)
    elif "package" in traits:
        inner.words = [_without_version(words[0]), *words[1:]]
    elif name == "hatch run":
        inner.words = [words[0].rpartition(":")[2], *words[1:]]
    return [inner]


def _env(inner: Call, options: Options) -> None:
    unset = set(options.values("-u", "--unset"))
    cleared = options.has("-i", "--ignore-environment")
    if unset or cleared:
        inner.env = {k: v for k, v in inner.env.items() if not cleared and k not in unset}
        inner.fresh = True
    text = options.value("-S", "--split-string")
    if text is not None:
        # env splits much as a shell does, and then reads its own options again.
        inner.script = " ".join(["env", text, *map(quote, inner.words)])
        inner.via, inner.words = inner.via[:-1], []


def _take_assignments(inner: Call) -> None:
    found, count = {}, 0
    for word in inner.words:
        name, equals, value = word.partition("=")
        if not equals or not name:
            break
        found[name] = value
        count += 1
    if found:
        inner.env, inner.words = {**inner.env, **found}, inner.words[count:]


def quote(word: str) -> str:
    return "'" + word.replace("'", "'\\''") + "'"


def _without_version(package: str) -> str:
    if package.startswith((".", "/")) or "://" in package:
        return package
    rest = package[1:]
    for separator in "@=<>[~":
        rest = rest.partition(separator)[0]
    return package[:1] + rest


def _python(call: Call, program: str) -> list[Call]:
    if program.removeprefix("python").removeprefix("pypy").strip("0123456789.t"):
        return []
    words, place = call.words, 1
    while place < len(words) and words[place].startswith("-"):
        option = words[place][1:].lstrip("bBdEiIOPqsSuvx")
        place += 2 if option in ("W", "X") else 1
        if option.startswith("m"):
            module = [option[1:], *words[place:]] if option[1:] else words[place:]
            return [call.inner("python -m", module)] if module else []
        if option.startswith("c") or words[place - 1 : place] == ["-"]:
            break
    return []


def _shell(call: Call, program: str, expander: Expander) -> list[Call]:
    words, place, letters, pipefail = call.words, 1, "", False
    while place < len(words) and words[place].startswith(("-", "+")):
        option = words[place]
        place += 1
        if option in ("-", "--"):
            break
        if option in ("--help", "--version"):
            return []
        if option.startswith("--"):
            place += option in ("--rcfile", "--init-file")
            continue
        if option[0] == "-":
            letters += option
        if "o" in option or "O" in option:
            if option[0] == "-" and words[place : place + 1] == ["noexec"]:
                return []
            pipefail = pipefail or (option[0] == "-" and words[place : place + 1] == ["pipefail"])
            place += 1
    operands = words[place:]
    if "n" in letters or ("c" in letters and not operands):
        return []
    if "c" in letters:
        inner = call.inner(program + " -c", operands[1:] or [program], operands[0])
    elif "s" in letters or not operands or operands[0] in STDIN_PATHS:
        if call.stdin is None:
            return []
        arguments = operands if "s" in letters else operands[1:]
        inner = call.inner(program, [program, *arguments], call.stdin)
        inner.feed(None, has_input=False)
    else:
        inner = call.inner(program, operands, expander.process_output.get(operands[0]))
    inner.pipefail = pipefail
    return [inner]
