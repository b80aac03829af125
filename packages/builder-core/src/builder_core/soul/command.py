"""The one way for an agent to call builder.

A harness keeps each plugin version in its own folder, and can delete the old one while a session
runs. So the agent gets a small script at a fixed path, and each session start renews that script.
"""

from __future__ import annotations

import os
import sys

from builder_core import __version__
from builder_core.system import files, paths
from builder_core.text.quoting import shell_word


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


def for_agent(harness: str) -> str:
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
    return shell_word(stable)


def instruction(harness: str) -> str:
    return (
        f"To run a `builder` command, use this in place of the word builder: {for_agent(harness)}"
    )
