"""Programs on PATH that log a call, and then answer or refuse in place of the real ones."""

from __future__ import annotations

import shlex
from pathlib import Path

from builder_core.basics import files
from builder_core.tooling.evals.fixtures import Settings

#: These reach another machine or the person's desktop, so no fixture gets the real one.
_SENDERS = "curl wget gh glab ssh scp sftp rsync nc mail sendmail open xdg-open"
_NOTIFIERS = "notify-send osascript"


def write(folder: Path, log: Path, settings: Settings) -> None:
    def refusal(why: str) -> str:
        return f'echo "${{0##*/}}: {why}" >&2; exit 126'

    bodies = {
        **dict.fromkeys(_SENDERS.split(), refusal("it is not available here")),
        **dict.fromkeys(_NOTIFIERS.split(), "exit 0"),
        **settings.stand_ins,
        **dict.fromkeys(settings.denied_programs, refusal("it is denied for this task")),
    }
    # A NUL ends each call, because an argument can hold a line end.
    note = f"""{{ printf '%s\\0' "${{0##*/}} $*" >>{shlex.quote(str(log))}; }} 2>/dev/null"""
    log.touch()
    for name, body in bodies.items():
        files.write(str(folder / name), f"#!/bin/sh\n{note}\n{body}\n", 0o755)


def calls(log: Path) -> list[str]:
    return [" ".join(call.split()) for call in files.read(str(log)).split("\0") if call]
