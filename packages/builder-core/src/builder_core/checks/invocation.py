"""What one command asks of a runner of the table, whatever its spelling."""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

from builder_core.checks import runners, task_names
from builder_core.checks.runners import BUILD, LINT, RUNNERS, TASKS, TEST, TYPE, Runner
from builder_core.shell.command import Command, Word
from builder_core.shell.options import Options
from builder_core.shell.scope import join_folder

_PROGRAMS = frozenset(key.split()[0] for key in RUNNERS)
_INTERPRETERS = re.compile(r"(python|pypy)[\d.]*|php|ruby|node|tsx")
_SCRIPT = re.compile(r"(.+?)(\.(sh|bash|py|rb|[cm]?[jt]s))?")
_WHOLE_SCRIPT = re.compile(r"(run )?(all )?[a-z0-9]+( all)?")
#: A variable with such a name can choose which tests run.
_CHOOSES = re.compile(
    r"ADDOPTS|GOFLAGS|TOXENV|NOXSESSION|^(TESTS?|SPEC|PKGS?|RUN|FILES?)$|"
    r"(^|_)(SKIP|FILTER|ONLY|GREP|PATTERN|SHORT)(_|$)|ARGS$"
)
_PLAIN_TASKS = ("test", "lint", "check", "typecheck", "build")
_KEEP_ALL = ("neutral", "widens", "folder")
_SKIPS_TESTS = re.compile(r"-D(skipTests|maven\.test\.skip)(=true)?|-x :?test|--exclude-task test")
#: Wrappers that the guard need not know, each with the words that come before its command.
_LAUNCHERS = re.compile(
    r"coverage run( -[^m]\S*)*( -m)? |(nyc|c8)( -\S+)* |"
    r"(pnpm|yarn|bun)( run)? (?=(?:jest|vitest|mocha|playwright|eslint|biome|prettier|tsc|turbo|"
    r"nx|cypress|next|vite)\b(?![:-]))|go tool (?=golangci-lint|gotestsum|staticcheck)|xcrun "
)


class Invocation(NamedTuple):
    runner: str
    #: Empty for a task whose name is not that of a check.
    kind: str
    #: The same for all spellings of one check, such as "go test".
    family: str
    folder: str | None
    tasks: frozenset[str] = frozenset()
    #: Paths are absolute. A Go package that holds all below it ends with /...
    targets: frozenset[str] = frozenset()
    #: Each option that can change what is checked.
    options: frozenset[tuple[str, str | None]] = frozenset()
    #: Each option that only adds to what is checked.
    extras: frozenset[str] = frozenset()
    is_part: bool = False
    #: A file of tests that is run as a program can exit with 0 and have run none.
    needs_summary: bool = False
    runs_nothing: bool = False
    fixes: bool = False
    #: The words that name the folder, which a repeat in that folder leaves out.
    folder_options: tuple[str, ...] = ()


@functools.cache
def _roles(runner: Runner) -> tuple[dict[str, str], frozenset[str]]:
    """The role of each option, and the options that take a value."""
    listed = {
        option.rstrip("="): (role, option.endswith("="))
        for source in (runners.COMMON, runner)
        for role in ("other", "neutral", "widens", "selects", "inert", "folder")
        for option in getattr(source, role).split()
    }
    if "packages" in runner.traits:  # Go takes each option with one dash or two
        listed.update({"-" + name: entry for name, entry in listed.items() if name[1] != "-"})
    valued = frozenset(name for name, (_, takes_value) in listed.items() if takes_value)
    return {name: role for name, (role, _) in listed.items()}, valued


def _launched(words: list[str]) -> list[str]:
    for _ in range(4):
        head = " ".join([words[0].rpartition("/")[2], *words[1:8]])
        launcher = _LAUNCHERS.match(head)
        if not launcher or not words[launcher[0].count(" ") :]:
            break
        words = words[launcher[0].count(" ") :]
    return words


def _entry(words: list[str]) -> tuple[str, list[str]] | None:
    """The key of the table, and the words that are not in the key."""
    program = words[0].rpartition("/")[2]
    program = runners.ALIASES.get(program, program)
    if program not in _PROGRAMS:
        return None
    rest = [word for word in words[1:] if not (program == "cargo" and word.startswith("+"))]
    start = 0
    while start < len(rest) and rest[start].startswith("-"):
        start += 2 if rest[start] == "-C" else 1
    for size in (2, 1, 0):
        key = " ".join([program, *rest[start : start + size]])
        if key in RUNNERS:
            return key, rest[:start] + rest[start + size :]
    return None


def _tasks(
    key: str, runner: Runner, operands: list[str], options: Options
) -> tuple[list[str], list[str]]:
    """The tasks, and the words that go to them."""
    if key == "nx" and options.values("-t", "--target", "--targets"):
        return ",".join(options.values("-t", "--target", "--targets")).split(","), operands
    if key == "yarn" and operands[:1] == ["workspace"]:
        rest = [word for word in operands[2:] if word != "run"]
        return rest[:1], operands[1:2] + rest[1:]
    if "one" not in runner.traits:
        tasks = [word for word in operands if "=" not in word and not word.isdigit()]
        return tasks, [w for w in operands if "=" in w and not w.startswith(("V=", "VERBOSE="))]
    tasks, rest = operands[:1], operands[1:]
    while rest[1:] and (rest[0] == ":::" or (key == "just" and rest[0] in _PLAIN_TASKS)):
        tasks, rest = [*tasks, rest[rest[0] == ":::"]], rest[1 + (rest[0] == ":::") :]
    if key == "just" and rest and rest[0] in _PLAIN_TASKS:
        return tasks + rest, []
    return tasks, rest


def _task_kind(key: str, tasks: list[str]) -> str | None:
    known = runners.KNOWN_TASKS.get(key, {})
    kinds = set()
    for task in tasks or [""]:
        name = task.rpartition(":")[2] if key == "gradle" else task
        is_file = "/" in name or re.search(r"\.\w+$", name)
        kinds.add(known[name] if name in known else None if is_file else task_names.kind_of(name))
    return next((kind for kind in (TEST, TYPE, LINT, BUILD) if kind in kinds), None)


def _target(operand: str, runner: Runner, folder: str | None) -> str:
    if "names" in runner.traits or runner.kind == TASKS or isinstance(operand, Word):
        return operand
    return join_folder(folder, operand) or operand.removeprefix("./").rstrip("/")


def chosen_by(env: dict[str, str]) -> frozenset[tuple[str, str | None]]:
    """The variables that can choose which tests run."""
    return frozenset(
        (name, value)
        for name, value in env.items()
        if _CHOOSES.search(name) and (name != "GOFLAGS" or re.search(r"-(run|skip|short)", value))
    )


def _rewrites(task: str) -> bool:
    words = task_names.words_of(task).split()
    return "check" not in words and not {"fix", "fmt", "format"}.isdisjoint(words)


def _read(key: str, runner: Runner, words: list[str], command: Command) -> Invocation | None:
    roles, valued = _roles(runner)
    words = [word for word in words if word != "--"]
    if "-j" in roles and "-j" not in valued:
        words = [word for word in words if not word.startswith("-j")]
    # The value of some, such as --cov, is optional.
    words = [
        word + "=" if word in valued and word[:2] == "--" and following[:1] == "-" else word
        for word, following in zip(words, [*words[1:], ""])
    ]
    options = Options(words, valued, bundles="dash" not in runner.traits)
    if runner.needs and not options.has(*runner.needs.split()):
        return None
    pairs = [pair for pair in options.pairs if pair[1] != "false" or roles.get(pair[0]) != "inert"]
    used = {roles.get(name) for name, _ in pairs}
    folder, folder_options = command.cwd, []
    for name, value in pairs:
        if roles.get(name) == "folder" and value:
            folder = None if isinstance(value, Word) else join_folder(folder, value)
            folder_options += [name, value, f"{name}={value}", name + value]
    operands, kind = options.operands, runner.kind
    has_filler = bool(operands) and operands[0] in runners.FILLERS.get(key, ())
    operands = operands[has_filler:]
    is_idle = bool(operands) and operands[0] in runners.IDLE.get(key, ())
    tasks: list[str] = []
    if kind == TASKS:
        tasks, operands = _tasks(key, runner, operands, options)
        if "scripts" in runner.traits and not has_filler:
            tasks = ["test"] if tasks == ["t"] else tasks
            if tasks == ["ci"] or (key in ("npm", "bun") and tasks != ["test"]):
                return None
        kind = _task_kind(key, tasks) or ""
        if kind == TEST and _SKIPS_TESTS.search(" ".join(words)):
            kind = BUILD
    named = task_names.words_of(" ".join(tasks)).split()
    targets = {_target(operand, runner, folder) for operand in operands}
    if "packages" in runner.traits:
        targets = targets or {_target(".", runner, folder)}
        is_narrow = _target("./...", runner, folder) not in targets
    else:
        targets -= {folder or ".", f"{folder}/..."}
        is_narrow = bool(targets) or (key in ("gradle", "nx") and ":" in "".join(tasks))
    chosen = chosen_by(command.env)
    return Invocation(
        runner=key.split()[0],
        kind=kind,
        family="scripts" if "scripts" in runner.traits else key,
        folder=folder,
        tasks=frozenset(tasks),
        extras=frozenset(name for name, _ in pairs if roles.get(name) == "widens"),
        targets=frozenset(targets),
        options=chosen | {p for p in pairs if roles.get(p[0]) not in _KEEP_ALL},
        is_part=is_narrow or "selects" in used or bool(chosen) or "xargs" in command.via,
        runs_nothing="inert" in used
        or is_idle
        or "watch" in named
        or not {"watch", "entr"}.isdisjoint(command.via),
        fixes=options.has(*runners.FIXES) or any(map(_rewrites, tasks)),
        folder_options=tuple(folder_options),
    )


def _script(words: list[str], command: Command, is_interpreted: bool) -> Invocation | None:
    """A script of the project that has the name of a check. One in another folder is a trial."""
    path, found = words[0], _SCRIPT.fullmatch(words[0].rpartition("/")[2])
    full = join_folder(command.cwd, path)
    if not found or (path.startswith("/") and not path.startswith(f"{command.cwd}/")):
        return None
    in_scripts = re.search(r"(^|/)(\.|bin|scripts?)/[^/]+$", path)
    is_plain = bool(_WHOLE_SCRIPT.fullmatch(task_names.words_of(found[1])))
    if not (found[2] or (in_scripts and is_plain)) or (is_interpreted and not found[2]):
        return None
    kind = task_names.kind_of(found[1])
    read = kind and _read("script", runners.SCRIPT._replace(kind=kind), words[1:], command)
    # With another name and an operand, it is more likely a tool that the tests use.
    if not read or (read.targets and not is_plain):
        return None
    if is_interpreted and not re.search(r"test|spec", found[1]):
        return None
    return read._replace(
        family=full or path, is_part=read.is_part or not is_plain, needs_summary=is_interpreted
    )


def of(command: Command) -> Invocation | None:
    """None if the command runs no program of the table."""
    if not command.words:
        return None
    words = _launched(command.words)
    entry = _entry(words)
    found = entry and _read(entry[0], RUNNERS[entry[0]], entry[1], command)
    if found:
        return found
    wrapper = command.via[-1] if command.via else ""
    if wrapper in runners.TASK_WRAPPERS and words[0] in _PLAIN_TASKS:
        return _read(wrapper, RUNNERS["poe"], words, command)
    if not _INTERPRETERS.fullmatch(words[0].rpartition("/")[2]):
        return None if entry else _script(words, command, False)
    words = [word for word in words[1:] if not re.fullmatch(r"-[uB]|-I\w+", word)]
    if not words or words[0].startswith("-"):
        return None
    entry = _entry(words)
    if entry:
        return _read(entry[0], RUNNERS[entry[0]], entry[1], command)
    return _script(words, command, True)
