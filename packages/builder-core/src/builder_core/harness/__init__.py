"""All that a port imports from builder: the submodules, and the plumbing that this file names.

Each hook imports this file, so a name loads its module only when a port asks for it.
"""

from __future__ import annotations

#: The names that each module of core gives to ports.
_PLUMBING = {
    "builder_core": ("__version__",),
    "builder_core.errors": ("BuilderError",),
    "builder_core.system": (
        "cache",
        "files",
        "paths",
        "process",
        "process_table",
        "repository",
        "trees",
    ),
    "builder_core.system.lines": ("MAX_LINE_BYTES", "Lines"),
    "builder_core.text": ("jsonc", "payload", "times"),
    "builder_core.text.payload": ("dumps", "loads", "table", "text"),
    "builder_core.text.quoting": ("shell_word",),
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core import __version__
    from builder_core.errors import BuilderError
    from builder_core.system import cache, files, paths, process, process_table, repository, trees
    from builder_core.system.lines import MAX_LINE_BYTES, Lines
    from builder_core.text import jsonc, payload, times
    from builder_core.text.payload import dumps, loads, table, text
    from builder_core.text.quoting import shell_word
else:

    def __getattr__(name):
        for module, names in _PLUMBING.items():
            if name in names:
                return getattr(__import__(module, fromlist=[name]), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "MAX_LINE_BYTES", "BuilderError", "Lines", "__version__", "cache", "dumps", "files", "jsonc",
    "loads", "paths", "payload", "process", "process_table", "repository", "shell_word", "table",
    "text", "times", "trees",
]  # fmt: skip
