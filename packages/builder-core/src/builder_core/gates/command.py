"""`builder gate`"""

from __future__ import annotations

import argparse
import os
import sys

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.gates import script
from builder_core.gates.checks import Checks
from builder_core.switch.state import off_scope
from builder_core.system import repository
from builder_core.text.quoting import one_line

_ARGUMENTS = {
    "commit-msg": ("FILE",),
    "pre-commit": (),
    "pre-push": ("REMOTE", "URL"),
    "range": ("BASE..HEAD",),
}
_UPKEEP = (*script.MOVES, script.MEND)
_MAX_LINES = 20


def _form(gate: str) -> str:
    return " ".join([gate, *_ARGUMENTS[gate]])


def configure(parser: argparse.ArgumentParser) -> None:
    forms = ", ".join([*map(_form, _ARGUMENTS), *_UPKEEP])
    parser.set_defaults(after_dashes=[])
    parser.add_argument("gate", choices=[*_ARGUMENTS, *_UPKEEP], metavar="GATE", help=forms)
    parser.add_argument("arguments", nargs="*", metavar="ARGUMENT", help="as git gives them")
    output.add_json(parser)
    parser.add_argument(
        "--from-hook", action="store_true", help=f"exit {script.REFUSED} to refuse, in place of 1"
    )


def _upkeep(hook: str, arguments: list[str]) -> None:
    from builder_core.gates import moves  # a commit does not pay for it

    try:
        repo = repository.find(os.getcwd())
        if repo and not off_scope(repo.root):
            moves.handle(repo, hook, arguments)
    except Exception as error:  # this is no gate, so nothing here may fail git's work
        print(f"builder: {hook}: {one_line(str(error))}", file=sys.stderr)


def _problems(checks: Checks, gate: str, arguments: list[str]) -> list[str]:
    if len(arguments) != len(_ARGUMENTS[gate]):
        raise BuilderError(
            "The number of arguments is wrong.",
            f"Run `builder gate {_form(gate)}`.",
            wrong_call=True,
        )
    if gate == "range":  # someone asked for this one, so it runs while builder is off
        return checks.range(*arguments)
    if off_scope(os.getcwd()):
        return []
    if gate == "commit-msg":
        return checks.commit_message(*arguments)
    if gate == "pre-commit":
        return checks.staged()
    return checks.push(arguments[0], os.fsdecode(sys.stdin.buffer.read()))


def run(options: argparse.Namespace) -> int:
    arguments = options.arguments + options.after_dashes
    if options.gate in _UPKEEP:
        _upkeep(options.gate, arguments)
        return 0
    checks = Checks(os.getcwd())
    try:
        found = _problems(checks, options.gate, arguments)
    except BuilderError as error:
        if not options.from_hook:
            cause, fix = checks.masked(error.cause), checks.masked(error.fix)
            raise BuilderError(cause, fix, wrong_call=error.exit_code == 2) from None
        found = [str(error)]
    lines = [one_line(checks.masked(line), 1000) for line in found]
    if options.json:
        output.print_json({"passed": not lines, "problems": lines})
    else:
        more = [f"There are {len(lines) - _MAX_LINES} more."] if lines[_MAX_LINES:] else []
        for line in lines[:_MAX_LINES] + more:
            print(f"builder: {line}", file=sys.stderr)
    return 0 if not lines else script.REFUSED if options.from_hook else 1
