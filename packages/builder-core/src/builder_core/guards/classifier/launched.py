"""Commands that another program starts: a terminal multiplexer, a task runner or inline code."""

from __future__ import annotations

import re
import shlex

from builder_core.shell import reader
from builder_core.shell.command import Command
from builder_core.shell.options import Options

_TMUX_STARTS = "new new-session neww new-window splitw split-window run run-shell respawn-pane"
_VALUED = {
    "tmux": "-L -S -f -s -n -c -t -x -y -e -F -l -p",
    "screen": "-S -t -c -e -h -p -T",
    "ssh-agent": "-a -E -P -t",
    "concurrently": "-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes",
}
_STRING = r"""(?:'{3}.*?'{3}|"{3}.*?"{3}|'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|`[^`]*`)"""
_STARTER = r"\b(?:system|popen|Popen|run|call|check_call|check_output|exec(?:File)?Sync|spawnSync)"
#: The first two choices pass over strings and comments, so that code which is only text stays so.
_IN_CODE = re.compile(
    rf"{_STRING}|#[^\n]*|{_STARTER}\(((?:[\s\[,]{{0,99}}{_STRING}){{1,30}})", re.S
)


def _scripts(command: Command) -> list[str]:
    program, words = command.program, command.words[1:]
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
    found = []
    for script in _scripts(outer)[:100]:
        try:
            found += reader.read(script, outer.cwd, outer.env)
        except reader.UnreadableError:  # keys for a program that is no shell
            continue
    return found
