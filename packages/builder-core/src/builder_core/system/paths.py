"""Where builder keeps things. Paths are strings, because pathlib is too slow for a hook."""

from __future__ import annotations

import os

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def folder(variable: str, default: str) -> str:
    """The folder that an environment variable names, or the default. Both can start with ~."""
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or default))


def xdg(variable: str, default: str, name: str) -> str:
    """A program's folder by the XDG rules, which say to ignore a relative value."""
    base = os.environ.get(variable, "")
    return os.path.join(base if os.path.isabs(base) else os.path.expanduser(default), name)


def home(*names: str) -> str:
    """The person's state."""
    base = folder("BUILDER_HOME", xdg("XDG_CONFIG_HOME", "~/.config", "builder"))
    return os.path.join(base, *names)


def cache(*names: str) -> str:
    """Files that anyone can delete at any time."""
    return os.path.join(xdg("XDG_CACHE_HOME", "~/.cache", "builder"), *names)


def data(*names: str) -> str:
    """Installed plugin folders, and the commands that agents call."""
    return os.path.join(xdg("XDG_DATA_HOME", "~/.local/share", "builder"), *names)


def plugin_root() -> str | None:
    """The plugin folder or checkout that holds this code. An installed wheel has none."""
    tail = os.path.join("packages", "builder-core", "src", "builder_core")
    return os.path.dirname(PACKAGE[: -len(tail)]) if PACKAGE.endswith(os.sep + tail) else None


def skills() -> str:
    return os.path.join(plugin_root() or PACKAGE, "skills")


def is_within(path: str, parent: str) -> bool:
    return path == parent or path.startswith(parent.rstrip(os.sep) + os.sep)
