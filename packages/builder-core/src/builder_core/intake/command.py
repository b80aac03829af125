"""`builder intake`: sort a tracker's tasks by whether work on them has begun."""

from __future__ import annotations

import argparse
import os
import sys

from builder_core.commands import keeping, output
from builder_core.errors import BuilderError
from builder_core.intake import matching, memory, sorting, tasks
from builder_core.intake.matching import Sign
from builder_core.intake.sorting import Sorted
from builder_core.record.line import Line
from builder_core.text import table
from builder_core.text.quoting import one_line

_NO_TASKS = "Give a JSON file of tasks, or pipe the tasks in: `builder intake tasks.json`."


def _setting(text: str) -> tuple[str, str]:
    name, found, value = text.partition("=")
    if not found or name.strip().lower() not in memory.SETTINGS:
        raise argparse.ArgumentTypeError(f"NAME is one of {', '.join(memory.SETTINGS)}, then =")
    return name.strip().lower(), value.strip() and keeping.stored_text(value)


def _seconds(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 3600:
        raise argparse.ArgumentTypeError("give a whole number from 1 to 3600")
    return int(text)


def configure(parser: argparse.ArgumentParser) -> None:
    job = parser.add_mutually_exclusive_group()
    job.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help=f"at most {tasks.MAX_TASKS} tasks and {tasks.MAX_BYTES // 10**6} MB of JSON; "
        "default: standard input",
    )
    for option, text in (("--seen", "record these tasks as seen"), ("--unseen", "undo --seen")):
        job.add_argument(
            option, nargs="+", action="extend", type=output.not_blank, metavar="ID", help=text
        )
    job.add_argument(
        "--settings",
        nargs="*",
        action="extend",
        type=_setting,
        metavar="NAME=VALUE",
        help=f"show the settings, or change them: {', '.join(memory.SETTINGS)}",
    )
    parser.add_argument(
        "--repo", metavar="OWNER/NAME", help="default: the setting, else gh's choice here"
    )
    parser.add_argument(
        "--timeout",
        type=_seconds,
        default=30,
        metavar="SECONDS",
        help="for each run of gh; default: %(default)s",
    )
    output.add_json(parser)


def _read(path: str | None) -> list[tasks.Task]:
    if path is None or path == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise BuilderError("There are no tasks to read.", _NO_TASKS, wrong_call=True)
        return tasks.parse(sys.stdin.buffer.read(tasks.MAX_BYTES + 1), "standard input")
    try:
        with open(path, "rb") as file:
            return tasks.parse(file.read(tasks.MAX_BYTES + 1), path)
    except OSError as error:
        cause = f"{path} cannot be read: {error.strerror}."
        raise BuilderError(cause, _NO_TASKS, wrong_call=True) from error


def _is_marked(each: Sorted, mark: str | None) -> bool:
    return mark is not None and matching.has_mark(each.task, mark)


def _fields(each: Sorted, mark: str | None) -> dict[str, object]:
    return {
        "id": each.task.id,
        "title": each.task.title,
        "url": each.task.url,
        "state": each.state,
        "is_marked": _is_marked(each, mark),
        "signs": [sign._asdict() for sign in each.signs],
        "cause": each.gap.cause if each.gap else None,
        "fix": each.gap.fix if each.gap else None,
    }


def _sign_line(sign: Sign) -> str:
    what = " ".join(filter(None, [sign.state, sign.kind.replace("_", " "), sign.where]))
    title = f' "{one_line(sign.title, 80)}"' if sign.title and sign.title != sign.where else ""
    return f"    {'weak match: ' if sign.is_weak else ''}{what}{title} ({sign.why})"


def _text(found: list[Sorted], mark: str | None) -> str:
    lines = []
    for state in sorting.STATES:
        group = [each for each in found if each.state == state]
        if group:
            lines.append(f"{state.replace('_', ' ').capitalize()} ({len(group)})")
        for gap in dict.fromkeys(str(each.gap or "") for each in group):
            for each in (each for each in group if str(each.gap or "") == gap):
                flag = "[marked] " if _is_marked(each, mark) else ""
                lines.append(f"  {flag}{each.task.id}  {one_line(each.task.title, 100)}")
                lines += map(_sign_line, each.signs)
            if gap:
                lines.append(f"    {gap}")
    return "\n".join(lines) or "The list has no tasks."


def _settings(options: argparse.Namespace, line: Line) -> None:
    for record in [memory.setting_record(line, *pair) for pair in options.settings]:
        keeping.keep(record)
    settings = memory.settings(line)
    shown = table.lines((name, one_line(value or "not set")) for name, value in settings.items())
    output.report(options, settings, "\n".join(shown))


def _see(options: argparse.Namespace, line: Line) -> None:
    ids, name = (options.seen, "seen") if options.seen else (options.unseen, "unseen")
    keeping.keep(memory.seen_record(line, ids, is_seen=name == "seen"))
    output.report(options, {name: ids}, f"Recorded as {name}: {one_line(', '.join(ids))}.")


def _sort(options: argparse.Namespace, line: Line) -> int:
    settings = memory.settings(line)
    repo, mark = options.repo or settings["repo"], settings["mark"]
    repo = memory.checked_repo(repo) if repo else None
    found = sorting.sort(_read(options.file), line, repo, options.timeout)
    output.report(options, [_fields(each, mark) for each in found], _text(found, mark))
    return int(any(each.state == sorting.UNKNOWN for each in found))


def run(options: argparse.Namespace) -> int:
    line = Line(os.getcwd())
    if options.settings is None and not options.seen and not options.unseen:
        return _sort(options, line)
    if options.repo:
        raise BuilderError(
            "--repo is only for a run that sorts tasks.",
            "To keep it, run `builder intake --settings repo=OWNER/NAME`.",
            wrong_call=True,
        )
    (_see if options.settings is None else _settings)(options, line)
    return 0
