"""The files that a logged call changed. The hooks ask git, and a replay has only the call."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from builder_core.guards import reading
from builder_core.shell.command import Command
from builder_core.system import paths

_INTERPRETERS = ("python", "node", "ruby", "perl", "bun")
_WRITES = r"""\bopen\([^\n]{1,200}?, *['"][wa]b?['"]|\.write_text\(|\bwriteFile(?:Sync)?\("""
#: A file name that a script assigns or opens. Other strings are the text that it writes.
_FILE = r"""(?m)(?:^\s{0,12}\w+ ?= ?|\b(?:open|Path|\w+FileSync)\()['"]([\w./@-]+\.\w{1,9})['"]"""


def _of_script(command: Command) -> list[str]:
    code = "\n".join([*command.words[1:], command.stdin or ""])
    if not (command.cwd and command.program.startswith(_INTERPRETERS) and re.search(_WRITES, code)):
        return []
    return [os.path.join(command.cwd, name) for name in re.findall(_FILE, code)]


def of_command(command: Command) -> list[str]:
    if command.program == "git":  # it names no file, and most of its writes change none
        return []
    named = [write.path for write in reading.writes_of([command])]
    if command.program == "rm":  # a name with no ending is most often the output of a build
        return [path for path in named if os.path.splitext(path)[1]]
    return named + _of_script(command)


def within(root: str, names: Iterable[str]) -> list[str]:
    """The paths in the project, from its top."""
    whole = (os.path.realpath(name) for name in names if "\0" not in name)
    inside = (os.path.relpath(path, root) for path in whole if paths.is_within(path, root))
    return [path for path in inside if path.split("/")[0] not in (".", ".git")]
