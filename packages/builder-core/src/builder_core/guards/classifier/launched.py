"""Commands that another program starts: a multiplexer, a shell of Windows or inline code."""

from __future__ import annotations

import re
import shlex

from builder_core.shell import reader
from builder_core.shell.command import Command
from builder_core.shell.options import Options

_MAX_SCRIPTS = 200
_TMUX_STARTS = "new new-session neww new-window splitw split-window run run-shell respawn-pane"
_VALUED = {
    "tmux": "-L -S -f -s -n -c -t -x -y -e -F -l -p",
    "screen": "-S -t -c -e -h -p -T",
    "ssh-agent": "-a -E -P -t",
    "concurrently": "-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes",
}
_TEXT_FOLLOWS = ("-c", "-command", "/c", "//c", "/k")
_STRING = r"""(?:'{3}.*?'{3}|"{3}.*?"{3}|'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|`[^`]*`)"""
_STARTER = (
    r"\b(?:system|[pP]open|run|call|check_call|check_output|(?:exec|execFile|spawn)(?:Sync)?)"
)
#: The first two choices pass over strings and comments, so that code which is only text stays so.
_IN_CODE = re.compile(
    rf"{_STRING}|#[^\n]*|{_STARTER} ?\(((?:[\s\[,]{{0,99}}{_STRING}){{1,30}})", re.S
)
_AWK_STRING = r'"((?:[^"\\\n]|\\.)*)"'
#: A string is a command after `system(` or a pipe, and before `| getline`.
_IN_AWK = re.compile(rf"(\bsystem ?\( ?|(?<!\|)\| ?)?{_AWK_STRING}( ?\| ?getline|(?=( ?[$\w])))?")


def _windows(program: str, words: list[str], stdin: str | None) -> list[str]:
    """The statements of PowerShell or cmd. A plain one reads the same in bash."""
    flags = (word.lower() for word in words)
    start = next((n for n, flag in enumerate(flags, 1) if flag in _TEXT_FOLLOWS), 0)
    # With no flag, powershell takes its operand as text, and pwsh takes it as a file.
    text = " ".join(words[start:] if start else words[-1:] if program == "powershell" else [])
    text = (stdin or "") if text[:1] in ("", "-") else text
    statements = re.findall(r"""(?:'[^']*'|"[^"]*"|[^;{}()\n])+""", text)
    return [statement.strip().removeprefix("&") for statement in statements]


def _scripts(command: Command) -> list[str]:
    program, words = command.program, command.words[1:]
    if program in ("pwsh", "powershell", "cmd"):
        return _windows(program, words, command.stdin)
    if program.endswith("awk"):
        strings = _IN_AWK.findall("\n".join(words))
        return [
            text.replace('\\"', '"') + ("$JOINED" if joined else "")
            for before, text, after, joined in strings
            if before or after
        ]
    if program not in _VALUED:
        calls = (found[1] for found in _IN_CODE.finditer("\n".join([*words, command.stdin or ""])))
        lists = (
            [s.strip("'\"`") for s in re.findall(_STRING, call, re.S)] for call in calls if call
        )
        return [each[0] if len(each) == 1 else shlex.join(each) for each in lists]
    valued = _VALUED[program].split()
    rest = Options(words, valued, in_order=program != "concurrently").operands
    if program == "concurrently":
        return rest
    if program == "tmux":
        verb, rest = "".join(rest[:1]), Options(rest[1:], valued, in_order=True).operands
        if verb in ("send", "send-keys") and rest[-1:] in (["Enter"], ["C-m"]):
            return [" ".join(rest[:-1])]
        rest = rest if verb in _TMUX_STARTS.split() else []
    return rest if len(rest) == 1 else [shlex.join(rest)]


def commands(outer: Command) -> list[Command]:
    found, scripts = [], list(dict.fromkeys(_scripts(outer)))
    if len(scripts) > _MAX_SCRIPTS:
        raise reader.UnreadableError(
            f"Its code starts more than {_MAX_SCRIPTS} commands.", "Split it into smaller calls."
        )
    for script in scripts:
        try:
            found += reader.read(script, outer.cwd, outer.env)
        except reader.UnreadableError:  # keys for a program that is no shell
            continue
    return found
