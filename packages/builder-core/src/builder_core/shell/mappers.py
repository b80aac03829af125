"""xargs, parallel, find and fd: they run a command for each of many items."""

from __future__ import annotations

from builder_core.shell.expander import Expander
from builder_core.shell.options import Options
from builder_core.shell.scope import Call
from builder_core.shell.unwrap import quote
from builder_core.shell.wrappers import may_wrap

_XARGS = (
    "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -R -S -s --max-chars "
    "--process-slot-var"
)
_PARALLEL = (
    "-j --jobs -P --max-procs -n --max-args -N -L -I -a --arg-file -d --delimiter -C --colsep "
    "-S --sshlogin --delay --timeout --retries --joblog --results --halt --tagstring --workdir "
    "--env --block --load --memfree --tmpdir --header"
)
_PLACEHOLDERS = ("{}", "{.}", "{/}", "{//}", "{/.}", "{#}", "{1}", "{2}", "{3}")
#: Longer input is data, and its items stay unknown.
_MAX_INPUT = 20_000
_SOURCES = (":::", "::::", ":::+", "::::+")


def mapped(call: Call, program: str, expander: Expander) -> list[Call]:
    if program.endswith("xargs"):
        calls = _xargs(call, expander)
    elif program == "parallel":
        calls = _parallel(call, expander)
    else:
        calls = _search(call, program, expander)
    for inner in calls:
        inner.decides = False
        inner.feed(None, has_input=False)
    return calls


def _fill(
    words: list[str], placeholders: tuple[str, ...], expander: Expander, append: bool
) -> list[str]:
    filled = words
    for placeholder in placeholders:
        if placeholder and any(placeholder in word for word in filled):
            mark = expander.holes.mark(placeholder)
            filled = [word.replace(placeholder, mark) for word in filled]
    expander.budget.spend(sum(map(len, filled)) // 16)
    return [*words, expander.holes.mark("{}")] if append and filled is words else filled


def _xargs(call: Call, expander: Expander) -> list[Call]:
    words = call.words[1:]
    options = Options(words, _XARGS.split(), in_order=True)
    if not options.operands or options.has("--help", "--version"):
        return []
    placeholder = options.value("-I", "-J", "--replace")
    if placeholder is None and options.has("-i", "--replace"):
        # The value of -i is optional, so it can only be attached.
        own = words[: -len(options.operands)]
        placeholder = next((word[2:] for word in own if word.startswith("-i")), "") or "{}"
    command = options.operands
    program = command[0].rpartition("/")[2]
    takes_commands = len(command) == 1 or may_wrap(program) or program == placeholder
    if takes_commands and (batches := _batches(call.stdin or "", options, bool(placeholder))):
        expander.budget.spend(len(batches) * len(command))
        if placeholder:
            size = sum(word.count(placeholder) for word in command) * len(call.stdin or "")
            expander.budget.spend((size + len(batches) * sum(map(len, command))) // 16)
            lines = ([word.replace(placeholder, line) for word in command] for (line,) in batches)
            return [call.inner("xargs", line) for line in lines]
        return [call.inner("xargs", command + batch) for batch in batches]
    filled = _fill(command, (placeholder or "",), expander, placeholder is None)
    return [call.inner("xargs", filled)]


def _batches(text: str, options: Options, by_line: bool) -> list[list[str]]:
    """The items of each command that xargs starts. Empty where the text does not show them."""
    size = options.value("-n", "--max-args", "-L") or "0"
    is_odd = options.has("-0", "--null", "-a", "--arg-file", "-E", "-J", "-s", "--max-chars")
    if not 0 < len(text) <= _MAX_INPUT or is_odd or not size.isdecimal() or len(size) > 6:
        return []
    if delimiter := options.value("-d", "--delimiter"):
        rows = [[item] for item in text.split(delimiter.replace("\\n", "\n")) if item]
    elif any(sign in text for sign in "'\"\\"):
        import shlex

        try:
            rows = [shlex.split(line) for line in text.split("\n") if line.strip()]
        except ValueError:
            return []
    else:
        rows = [line.split() for line in text.split("\n") if line.strip()]
    if by_line:
        return [[" ".join(row)] for row in rows]
    if not options.has("-L", "-l"):
        rows = [[item] for row in rows for item in row]
    step = int(size) or (1 if options.has("-l") else len(rows) or 1)
    groups = (rows[start : start + step] for start in range(0, len(rows), step))
    return [[item for row in group for item in row] for group in groups]


def _parallel(call: Call, expander: Expander) -> list[Call]:
    options = Options(call.words[1:], _PARALLEL.split(), in_order=True)
    if options.has("--help", "--version", "--dry-run", "--dryrun"):
        return []
    words = options.operands
    end = next((place for place, word in enumerate(words) if word in _SOURCES), len(words))
    if not end:
        # With no command, each item is one.
        items = [word for word in words if word not in _SOURCES] if words else [call.stdin or ""]
        return [call.inner("parallel", [], item) for item in items if item]
    filled = _fill(words[:end], (*options.values("-I")[-1:], *_PLACEHOLDERS), expander, True)
    if options.has("-q", "--quote"):
        filled = [quote(word) for word in filled]
    return [call.inner("parallel", [], " ".join(filled))]


def _search(call: Call, program: str, expander: Expander) -> list[Call]:
    is_find = program.endswith("find") and program != "fdfind"
    starts = (
        ("-exec", "-execdir", "-ok", "-okdir")
        if is_find
        else ("-x", "--exec", "-X", "--exec-batch")
    )
    calls = []
    rest = iter(call.words[1:])
    for start in rest:
        if start not in starts:
            continue
        words: list[str] = []
        for word in rest:
            if word == ";" or (is_find and word == "+" and words[-1:] == ["{}"]):
                break
            words.append(word)
        if words:
            filled = _fill(words, ("{}",) if is_find else _PLACEHOLDERS, expander, not is_find)
            calls.append(call.inner("find -exec" if is_find else "fd -x", filled))
            if start.endswith("dir"):
                calls[-1].cwd = None
    return calls
