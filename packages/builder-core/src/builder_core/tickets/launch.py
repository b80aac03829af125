"""Start an agent in a ticket's worktree: in this terminal, or in a new tmux window."""

from __future__ import annotations

import os
import re
import shlex
import signal
import sys
import tempfile
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.system import files, git, process
from builder_core.text.quoting import quoted
from builder_core.tickets import names, scripts, window, wording
from builder_core.tickets.claims import Ticket

#: Linux takes 128 KiB in one argument.
_MAX_BYTES = 30_000
#: tmux and the shell set these for the new window.
_OF_THE_WINDOW = ("TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "PWD", "OLDPWD", "SHLVL", "_")


class Agent(NamedTuple):
    title: str
    #: The command, up to the request.
    words: list[str]


def _in_tmux() -> bool:
    return bool(os.environ.get("TMUX"))


def find(name: str) -> Agent:
    """Raises for each cause that would stop the launch, so call it before the claim."""
    (adapter,) = registry.select([name])
    if registry.marked() or not (_in_tmux() or (os.isatty(0) and os.isatty(1))):
        cause = "--launch works only in the person's own terminal."
        raise BuilderError(cause, "Run the command there, or leave that option out.")
    words = getattr(registry.setup(adapter.NAME), "REQUEST_WORDS", None)
    if words is None:
        cause = f"builder cannot start {adapter.TITLE} with a request."
        raise BuilderError(cause, "Leave --launch out, and start it in the worktree yourself.")
    program = process.find(adapter.PROGRAMS)
    if program is None:
        cause = f"{adapter.PROGRAMS[0]} is not on PATH."
        raise BuilderError(cause, f"Install {adapter.TITLE}, or name another harness.")
    return Agent(adapter.TITLE, [program, *words])


def request(ticket: Ticket, notes: list[str]) -> str:
    """It starts with builder's words, so no harness reads it as an option or a slash command."""
    text = wording.as_data(ticket, _MAX_BYTES) or "It has no text. Ask me what to build."
    task = f"Take ticket {quoted(ticket.id)} to its handback, with builder's ticket skill."
    # The harness covers the screen that showed the notes.
    told = "\n".join(["builder's notes for me. Do not act on them:", *notes]) if notes else ""
    # A harness attaches the file that @PATH names in a request, and asks nobody.
    return re.sub(r"(?<![A-Za-z0-9])@", r"\\@", "\n\n".join(filter(None, (task, told, text))))


def _in_new_window(ticket: Ticket, command: list[str], env: dict[str, str]) -> None:
    """Through a private script, which deletes itself.

    A window gets the variables of the tmux server, and not this shell's. tmux also reads `;` and
    `#` in its arguments, and takes only 16 KB of them.
    """
    given = {k: v for k, v in env.items() if k not in _OF_THE_WINDOW}
    lines = [
        'rm -f -- "$0"',
        # A harness that fails at its start leaves its message on the screen.
        'tmux set-option -p -t "$TMUX_PANE" remain-on-exit failed 2>/dev/null',
        *(
            f"command export {k}={shlex.quote(v)} 2>/dev/null"
            for k, v in given.items()
            if k.isascii() and k.isidentifier()
        ),
        f"cd {shlex.quote(ticket.worktree)} && exec {shlex.join(command)}\n",
    ]
    descriptor, path = tempfile.mkstemp(prefix="builder-launch-")
    with open(descriptor, "wb") as file:
        file.write(os.fsencode("\n".join(lines)))
    try:
        window.open_for(ticket, "/bin/sh", path)
    except BuilderError as error:
        files.remove(path)
        fix = "The ticket is open. Run this command again with --take-over."
        raise BuilderError(error.cause, fix) from error


def start(ticket: Ticket, agent: Agent, notes: list[str]) -> None:
    """Outside tmux, the agent takes the place of this process."""
    command = [*agent.words, request(ticket, notes)]
    env = {**git.environment(), **scripts.variables(ticket), "PWD": ticket.worktree}
    sys.stdout.flush()
    if _in_tmux():
        _in_new_window(ticket, command, env)
        print(f"{agent.title} starts in the tmux window {names.key(ticket.id)}.", file=sys.stderr)
        return
    os.chdir(ticket.worktree)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and so would the agent
        signal.signal(number, signal.SIG_DFL)
    os.execve(command[0], command, env)
