"""pi's own package commands. They load no extension, so they work when one is broken."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from builder_core.harness import BuilderError, paths, process
from builder_core.harness.contract import Problem, Status
from builder_pi.adapter import NAME, PROGRAMS, config_folder

AFTER_INSTALL = "start pi, or type /reload in an open one."
AFTER_UNINSTALL = "restart each open session."

#: A row of `pi list`. Its second line is there if the package's folder is.
_ROW = re.compile(r"^  (\S.*?)( \(filtered\))?$(?:\n    (.*))?", re.M)


class _Package(NamedTuple):
    source: str
    folder: str
    is_filtered: bool


def _pi(*words: str) -> str:
    env = {**os.environ, "FORCE_COLOR": "0"}
    return process.output([PROGRAMS[0], *words, "--no-approve"], env=env)


def _packages() -> list[_Package]:
    """The person's own that are builder. pi stores a path as relative to its config folder."""
    found, ours = [], os.path.realpath(paths.data("plugins", NAME))
    for source, filtered, folder in _ROW.findall(_pi("list").partition("Project packages:")[0]):
        local = os.path.normpath(os.path.join(config_folder(), source))
        if os.path.realpath(local) == ours:
            found.append(_Package(local, local, bool(filtered)))
        elif folder and os.path.isdir(os.path.join(folder, "packages", "builder-pi")):
            found.append(_Package(folder if folder == local else source, folder, bool(filtered)))
    return found


def connect(plugin: str) -> None:
    """pi loads a folder in place, so an upgrade needs no command."""
    _pi("install", plugin)
    found = _packages()
    if not found:  # pi 1.10 says "Installed" although it cannot read its settings
        settings = os.path.join(config_folder(), "settings.json")
        raise BuilderError(
            f"pi did not add builder to {settings}.",
            "Make that file writable and valid JSON, then try again.",
        )
    for package in found:  # pi would load an install from git as well
        if os.path.realpath(package.folder) != os.path.realpath(plugin):
            _pi("remove", package.source)


def disconnect(plugin: str) -> None:
    for package in _packages() if process.find(PROGRAMS) else ():
        _pi("remove", package.source)


def status() -> Status:
    found = _packages() if process.find(PROGRAMS) else []
    causes = [
        f"The plugin folder {p.folder} is gone." for p in found if not os.path.isdir(p.folder)
    ]
    if len(found) > 1:
        causes.append(f"pi loads builder more than once: {', '.join(p.source for p in found)}.")
    problems = [Problem(cause, "Run `builder install pi`.") for cause in causes]
    if any(package.is_filtered for package in found):
        cause = "pi's settings filter builder's package, so the guards can be off."
        problems.append(Problem(cause, "Turn on each part of it in `pi config`."))
    return Status(installed=bool(found), problems=tuple(problems))
