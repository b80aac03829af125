"""`builder prove`"""

from __future__ import annotations

import argparse
import os
import shlex
import signal
import sys

from builder_core.commands import keeping, output
from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.record import code, outcome, receipt, report, running
from builder_core.record.line import Line
from builder_core.record.proof import Proof
from builder_core.record.tree import Tree
from builder_core.text.quoting import inert, one_line

_NO_REPOSITORY = "this folder is not in a git repository, so builder cannot tell what was checked"


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not float(text):
        raise argparse.ArgumentTypeError("give a number of seconds above 0")
    return float(text)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "builder prove [NAME | -- COMMAND...] [--check] [--timeout SECONDS]"
    parser.set_defaults(after_dashes=[])
    parser.add_argument(
        "name", nargs="?", metavar="NAME", help="a check in builder.json; default: each"
    )
    parser.add_argument(
        "--check", action="store_true", help="run nothing; exit 0 if the proof is fresh"
    )
    parser.add_argument(
        "--timeout", type=_seconds, default=3600, metavar="SECONDS", help="default: %(default)s"
    )
    parser.add_argument("--json", action="store_true", help="with --check: print JSON")


def _huge(names: list[str]) -> str:
    return f"{one_line(', '.join(names[:5]))}: too large to read, so only size and time count."


def _status(line: Line, options: argparse.Namespace) -> int:
    proof = Proof(line, report.TREE_SECONDS)
    checks = [c for c in proof.checks if c.name == options.name] if options.name else proof.checks
    is_proved = checks[0].state == "fresh" if options.name else proof.is_proved
    lines = [
        one_line(f"{check.state}: {check.name or check.command} ({check.cause})")
        for check in checks
    ]
    fix = "builder prove" if proof.required else "builder prove -- COMMAND"
    cause = f": {proof.cause.rstrip('.')}" if proof.cause else ""
    lines += [_huge(proof.huge)] if proof.huge else []
    lines.append("Proved." if is_proved else f"Not proved{cause}. Run `{fix}`.")
    fields = {
        "proved": is_proved,
        "cause": proof.cause,
        "huge_files": proof.huge,
        "checks": list(map(report.check_fields, checks)),
    }
    output.report(options, fields, "\n".join(lines))
    return 0 if is_proved else 1


def _run_one(
    line: Line, name: str | None, text: str, command: list[str], cwd: str, timeout: float
) -> int:
    before = Tree(line.found, report.TREE_SECONDS) if line.found else None
    fingerprint = before.fingerprint() if before else None
    run = running.run(command, cwd, timeout)
    shown = outcome.of(run, text, cwd, is_named=name is not None)
    # A failure is a result for this tree. Each other cause leaves the receipt with no tree.
    cause = run.cause or (None if shown.code else shown.cause)
    cause = cause or (None if before else _NO_REPOSITORY)
    if before and not cause:
        after = Tree(before.repo, report.TREE_SECONDS)
        if after.fingerprint() != fingerprint:
            moved = after.changed_since(before.head, before.dirty, follow_head=True)
            cause = one_line(
                f"the tree changed during the run: {', '.join(moved[:5])}".rstrip(": ")
            )
            cause += ". Run it again. If the check makes those files, add them to .gitignore"
    made = receipt.make(
        line,
        text,
        name=name,
        code=shown.code,
        seconds=run.seconds,
        output=run.output,
        fingerprint=None if cause else fingerprint,
        cause=cause,
    )
    if before:
        made.data.update(outcome.traits(text, before.repo.root))
    if before and not cause:
        made.data["code"] = code.fingerprint(before)
    keeping.keep(made)
    label = one_line(name or made.data["command"], 80)
    failure = cause or shown.cause
    said = (
        f"not proved: {label}: {failure}" if failure else f"proved: {label} ({run.seconds:.1f} s)"
    )
    if shown.checks_nothing and not failure:
        said += ". But this command checks nothing: it cannot fail"
    if before and before.huge:
        print(f"builder: {_huge(before.huge)}", file=sys.stderr)
    print(inert(f"builder: {said}."), file=sys.stderr, flush=True)
    if run.code < 0:  # end as the check did, so that a shell or a harness sees the signal
        if -run.code != signal.SIGKILL:
            signal.signal(-run.code, signal.SIG_DFL)
        os.kill(os.getpid(), -run.code)
    # Scripts rely on the status of a command that cannot fail.
    return run.code if shown.checks_nothing else shown.code or int(bool(shown.cause))


def _validate(options: argparse.Namespace, project: Project, checks: dict[str, str]) -> None:
    if options.after_dashes and (options.name or options.check):
        cause, fix = (
            "A command goes with no NAME and no --check.",
            "Run `builder prove -- COMMAND`.",
        )
    elif options.json and not options.check:
        cause, fix = (
            "A run prints the check's own output.",
            "Run `builder prove --check --json` after it.",
        )
    elif options.name and options.name not in checks:
        cause = f"{project.path} has no check {options.name!r}."
        fix = (
            f"It has: {', '.join(checks)}. " if checks else ""
        ) + "For a command, run `builder prove -- COMMAND`."
    elif not (checks or options.after_dashes or options.check):
        cause = f"{project.path} names no checks."
        fix = 'Run `builder prove -- COMMAND`, or put {"checks": {"test": "COMMAND"}} in that file.'
    else:
        return
    raise BuilderError(cause, fix, wrong_call=True)


def run(options: argparse.Namespace) -> int:
    line, project = Line(os.getcwd()), Project(os.getcwd())
    checks, words = project.checks(), options.after_dashes
    _validate(options, project, checks)
    if options.check:
        return _status(line, options)
    if words:
        # One word with a space in it is shell text, as in `builder prove -- "make test"`.
        is_text = len(words) == 1 and " " in words[0] and not os.path.exists(words[0])
        text, folder = words[0] if is_text else shlex.join(words), os.path.realpath(line.cwd)
        if folder != project.root:
            text = f"cd {shlex.quote(os.path.relpath(folder, project.root))} && {text}"
        same = (
            n
            for n, c in checks.items()
            if c == text or (folder == project.root and c.split() == words)
        )
        name = next(same, None)
        command = ["/bin/sh", "-c", words[0]] if is_text else words
        return _run_one(
            line, name, checks[name] if name else text, command, folder, options.timeout
        )
    codes = [
        _run_one(line, name, text, ["/bin/sh", "-c", text], project.root, options.timeout)
        for name, text in checks.items()
        if options.name in (None, name)
    ]
    return next(filter(None, codes), 0)
