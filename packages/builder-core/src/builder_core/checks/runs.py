"""Find the checks that a shell call runs. This reads the text alone, and never raises."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from builder_core.checks import effects, flow, invocation
from builder_core.checks.flow import GLUE, PLAIN_FILTERS, Step
from builder_core.checks.invocation import Invocation
from builder_core.checks.runners import BUILD, TEST
from builder_core.shell.command import Word
from builder_core.shell.scope import join_folder
from builder_core.shell.syntax import Compound

_GROUPS = ("group", "subshell")
_CANNOT_FAIL = GLUE | {"sleep", "date"}


class Run(NamedTuple):
    #: Such as "pytest", "go" or "npm". A script, or a named check outside the table, is "script".
    runner: str
    #: "test", "lint", "type" or "build".
    kind: str
    #: Repeats the run in `cwd`. It has no pipe and no redirect.
    command: str
    cwd: str | None = None
    #: It runs one file, package or name.
    is_part: bool = False
    #: It lists, prints help or watches.
    runs_nothing: bool = False
    #: If the call exits with 0, it passed.
    owns_pass: bool = False
    #: If the call fails, it failed.
    owns_failure: bool = False
    #: A filter can have dropped a failure or the summary.
    filtered: bool = False
    #: The call does not wait for it.
    detached: bool = False
    #: A later command of the call can change files.
    edits_after: bool = False
    #: The words of each command that its output is piped through.
    filters: tuple[tuple[str, ...], ...] = ()
    #: An earlier command of the call can change files, or the run itself mends them.
    edits_before: bool = False
    #: The text before and after its exit status, where the next command echoes that.
    echo: tuple[str, ...] = ()


def read(step: Step) -> Invocation:
    """A command outside the table is the same as another only with the same words."""
    command = step.command
    found = invocation.of(command)
    wrappers = step.typed[: -len(command.words)]
    if found and {"pnpm exec", "npm exec", "npx"}.intersection(command.via):
        chosen = {(w, None) for w in wrappers if re.match(r"--filter|--workspace|-F$|-w$", w)}
        return found._replace(is_part=found.is_part or bool(chosen), options=found.options | chosen)
    if found:
        return found
    first, *rest = command.words or [""]
    first = "python" if first == "python3" else first
    is_path = "/" in first or first.endswith(".sh")
    program = (is_path and join_folder(command.cwd, first)) or first
    options = invocation.chosen_by(command.env)
    return Invocation("script", "", shlex.join([program, *rest]), command.cwd, options=options)


def needed(check: str, root: str | None) -> list[Step]:
    """The commands of a named check that must each pass. Empty if only its very text will do."""
    steps = [s for s in flow.steps(check, root) or () if s.command.program not in GLUE]
    steps = [s for s in steps if (s.command.program, s.command.via) != ("activate", ("source",))]
    steps = [s for s in steps if not (s.is_filter and s.command.program in PLAIN_FILTERS)]
    for step in steps:
        if step.is_captured or step.is_filter or step.command.has_input or step.is_detached:
            return []
        for level in step.levels:
            is_branch = isinstance(level.node, Compound) and level.node.kind not in _GROUPS
            has_choice = any(pipeline.after == "||" for pipeline in level.chain.pipelines)
            if is_branch or has_choice or level.pipeline.hides_status:
                return []
    return steps


def _text(step: Step, found: Invocation) -> str:
    command, words = step.command, step.typed
    if step.typed_in != command.cwd or "xargs" in command.via:
        wrappers = [name for name in command.via if " " in name and not name.endswith(" -c")]
        words = [*" ".join(wrappers).split(), *command.words]
    words = words[words[0] in ("nohup", "time") and words[1:] == command.words :]
    for name, value, *joined in zip(*[iter(found.folder_options)] * 4):
        places = [n for n in range(len(words)) if words[n : n + 2] == [name, value]]
        words = words[: places[0]] + words[places[0] + 2 :] if places else words
        words = [word for word in words if word not in joined]
    assigned = [
        f"{name}={_quote(value)}"
        for name, value in command.env.items()
        if f"{name}={value}" not in words and name.isidentifier()
    ]
    return " ".join([*assigned, *map(_quote, words)])


def _quote(word: str) -> str:
    """A word that is not known, or a pattern of files, stays as it was typed."""
    return (
        word if isinstance(word, Word) or re.fullmatch(r"[\w./*~-]+", word) else shlex.quote(word)
    )


def _folder(step: Step, found: Invocation) -> str | None:
    """A run that names only absolute paths outside its folder belongs where they are."""
    paths = sorted(found.targets)
    typed = {word.rstrip("/") for word in step.command.words if word.startswith("/")}
    if paths and typed.issuperset(paths) and not paths[0].startswith(f"{found.folder}/"):
        folder, _, name = paths[0].partition("::")[0].rpartition("/")
        return folder or "/" if "." in name else paths[0]
    return found.folder


def _can_leave(step: Step) -> bool:
    """It can make the shell fail before a later command starts."""
    words = step.command.words
    stops = words[:1] == ["set"] and any(re.fullmatch(r"-\w*e\w*|errexit", w) for w in words)
    return stops or words[:1] in (["exit"], ["return"]) or "exec" in step.command.via


def _owns_failure(step: Step, earlier: list[Step]) -> bool:
    if not step.command.decides_status or not all(level.gives_status for level in step.levels):
        return False
    return not any(map(_can_leave, earlier)) or all(s.command.program in GLUE for s in earlier)


def _is_filtered(step: Step, later: list[Step]) -> bool:
    filters = {program for level in step.levels for program in level.filters}
    if step.is_captured or not filters <= PLAIN_FILTERS:
        return True
    logs = set(step.command.writes) - {"/dev/null"}
    return any(
        other.command.program not in PLAIN_FILTERS | GLUE | {"rm", "wc"}
        or any(set(level.filters) - PLAIN_FILTERS for level in other.levels)
        for other in later
        if logs.intersection((*other.command.words, *other.command.reads))
    )


def _filters(step: Step, later: list[Step]) -> tuple[tuple[str, ...], ...]:
    if step.is_captured or step.command.writes:
        return ()
    piped = [level.pipeline for level in step.levels if level.filters]
    return tuple(
        tuple(other.command.words)
        for other in later
        if any(
            level.pipeline in piped and level.node is not level.pipeline.commands[0]
            for level in other.levels
        )
    )


def _echo(step: Step, later: list[Step]) -> tuple[str, ...]:
    level = step.levels[-1]
    after = next((s for s in later if s.levels[-1].pipeline is not level.pipeline), None)
    if not after or after.command.program != "echo" or len(step.levels + after.levels) > 2:
        return ()
    is_sure = level.gives_status and all(p.after != "||" for p in level.chain.pipelines)
    is_next = after.levels[0].chain is level.following and not after.levels[0].filters
    if not (is_sure and is_next) or level.pipeline.hides_status or step.is_detached:
        return ()
    name = "${PIPESTATUS[0]}" if level.filters and not level.pipefail else "$?"
    word = after.command.words[-1]
    if step.is_filter or after.command.writes or not isinstance(word, Word) or name not in word:
        return ()
    return tuple(" ".join(after.command.words[1:]).split(name, 1))


def _edits(step: Step, found: Invocation, cwd: str | None) -> bool:
    command = step.command
    if found.kind:
        return found.fixes
    if command.program == "git" and effects.subcommand(command)[:1] == ["commit"]:
        return False
    is_log = step.is_filter and command.program == "tee"
    return not is_log and not effects.only_reads(command, cwd)


def _identity(found: Invocation) -> tuple[object, ...]:
    return found.family, found.tasks, found.folder


def _runs(steps: list[Step], kinds: dict[tuple[object, ...], str], cwd: str | None) -> list[Run]:
    found = [
        one._replace(kind=one.kind or kinds[_identity(one)], needs_summary=False)
        if _identity(one) in kinds
        else one
        for one in map(read, steps)
    ]
    if not any(one.kind for one in found):
        return []
    edits = [_edits(step, one, cwd) for step, one in zip(steps, found)]
    return [
        Run(
            runner=one.runner,
            kind=one.kind,
            command=_text(step, one),
            cwd=_folder(step, one),
            is_part=one.is_part,
            runs_nothing=one.runs_nothing,
            owns_pass=step.command.decides_status and not one.needs_summary,
            owns_failure=_owns_failure(step, steps[:place]),
            filtered=_is_filtered(step, steps[place + 1 :]),
            filters=_filters(step, steps[place + 1 :]),
            detached=step.is_detached,
            edits_after=any(edits[place + 1 :]),
            edits_before=any(edits[: place + 1]),
            echo=() if one.needs_summary else _echo(step, steps[place + 1 :]),
        )
        for place, (step, one) in enumerate(zip(steps, found))
        # `builder prove` writes its own receipt.
        if one.kind and "builder prove" not in step.command.via
    ]


def find(
    text: str, cwd: str | None, named: Iterable[str] = (), root: str | None = None
) -> list[Run]:
    """Each run, in the order of the text.

    `named` has the texts of the named checks, which start in `root` (or else in `cwd`). They are
    found even if the table does not know them.
    """
    steps, root = flow.steps(text, cwd) or [], root or cwd
    kinds: dict[tuple[object, ...], str] = {}
    for check in named:
        parts = [read(step) for step in needed(check, root)]
        if not parts and (text.strip(), cwd) == (check.strip(), root):
            # Its status is the check's own, unless a pipe hides a runner's.
            hidden = [run for run in _runs(steps, {}, cwd) if run.filtered and run.kind == TEST]
            whole = Run("script", TEST, "", owns_pass=True, owns_failure=True)
            return [(hidden[0] if hidden else whole)._replace(command=check.strip(), cwd=cwd)]
        for part in parts:
            # What comes before the last command can be a mere preparation.
            if kinds.get(_identity(part)) != TEST:
                kinds[_identity(part)] = TEST if part is parts[-1] else BUILD
    return _runs(steps, kinds, cwd)


def only_reads(text: str, cwd: str | None) -> bool:
    """The call surely changes no file of a worktree."""
    steps = flow.steps(text, cwd)
    return steps is not None and all(effects.only_reads(step.command, cwd) for step in steps)


def checks_nothing(text: str) -> bool:
    """No result of a check can reach the exit status: `true`, `x || true`, `x; exit 0`."""
    steps = flow.steps(text, None)
    # These can fail, and are no command.
    if steps is None or re.search(r"\[\[|\(\(|(^|\s)!\s|\$\{\w+:?\?|sh\s+-\w*e", text):
        return False
    steps = [step for step in steps if step.command.words != ["exit", "0"]]
    can_fail = [step for step in steps if step.command.program not in _CANNOT_FAIL]
    if any(map(_can_leave, steps)):
        return not can_fail
    return all(any(level.drops_status for level in step.levels) for step in can_fail)
