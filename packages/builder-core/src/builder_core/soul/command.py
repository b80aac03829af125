"""The one way for an agent to call builder.

A harness keeps each plugin version in its own folder, and can delete the old one while a session
runs. So the agent gets a small script at a fixed path, and each session start renews that script.
Where the harness can put that script on PATH, the agent types only its name.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable

from builder_core import __version__
from builder_core.harness import registry
from builder_core.system import files, paths, repository
from builder_core.text.quoting import shell_word

_NAME = "builder"
ON_PATH = "The command `builder` is on your PATH."
_MAX_SCRIPT_BYTES = 2000


def path(harness: str) -> str:
    return paths.data("bin", harness, "builder")


def _script(root: str) -> str:
    places = shell_word(root)
    if os.path.basename(root) == __version__:
        places += f" {shell_word(os.path.dirname(root))}/*"
    return (
        "#!/bin/sh\n"
        f"for plugin in {places}; do\n"
        '  if [ -x "$plugin/bin/builder" ]; then exec "$plugin/bin/builder" "$@"; fi\n'
        "done\n"
        'echo "builder: the plugin is gone. Install it again, then start a new session." >&2\n'
        "exit 1\n"
    )


def _extender(harness: str) -> Callable[[str], None] | None:
    is_known = harness in registry.names()
    return getattr(registry.adapter(harness), "extend_path", None) if is_known else None


def _is_ours(program: str, harness: str) -> bool:
    root = paths.plugin_root()
    own = [path(harness), *([os.path.join(root, "bin", _NAME)] if root else [])]
    return os.path.realpath(program) in map(os.path.realpath, own)


def _is_package(program: str, cwd: str) -> bool:
    """The script that an installer of Python packages wrote, where the agent's edits do not go."""
    found = repository.find(cwd)
    work = os.path.realpath(found.root if found else cwd)
    places = (os.path.realpath(os.path.dirname(program)), os.path.realpath(program))
    return (
        not any(paths.is_within(place, work) for place in places)
        and os.access(program, os.R_OK)
        and os.path.getsize(program) < _MAX_SCRIPT_BYTES
        and "\nfrom builder_core.cli import main\n" in files.read(program)
    )


def is_builder(program: str, harness: str, cwd: str) -> bool:
    """Whether this first word of an agent's command starts builder, and no program of its name."""
    if program != _NAME:
        return os.path.isabs(program) and _is_ours(program, harness)
    if not _extender(harness) or os.pathsep in path(harness):
        return False
    # A relative entry of PATH counts here, because the agent's shell follows it.
    for folder in os.environ.get("PATH", "").split(os.pathsep):
        first = os.path.join(cwd, folder, _NAME)
        if os.path.isfile(first) and os.access(first, os.X_OK):
            return _is_ours(first, harness) or _is_package(first, cwd)
    return os.access(path(harness), os.X_OK)


def for_agent(harness: str, cwd: str = ".") -> str:
    """The quoted command."""
    root = paths.plugin_root()
    if root is None:
        return f"{shell_word(sys.executable)} -m builder_core"
    stable, script = path(harness), _script(root)
    try:
        if not os.access(stable, os.X_OK) or files.read(stable) != script:
            files.write(stable, script, 0o700)
    except OSError:  # a read-only home
        return shell_word(os.path.join(root, "bin", "builder"))
    return _NAME if is_builder(_NAME, harness, os.path.abspath(cwd)) else shell_word(stable)


def extend_path(harness: str) -> None:
    if (extend := _extender(harness)) and os.pathsep not in path(harness):
        extend(os.path.dirname(path(harness)))


def instruction(harness: str, cwd: str = ".") -> str:
    typed = for_agent(harness, cwd)
    if typed == _NAME:
        return ON_PATH
    return f"To run a `builder` command, use this in place of the word builder: {typed}"
