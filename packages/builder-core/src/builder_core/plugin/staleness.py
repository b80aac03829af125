"""Signs that the guards are off although a harness lists the plugin, and a git that is too old."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from builder_core import __version__
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.contract import Adapter, Problem
from builder_core.plugin import harnesses
from builder_core.soul import command
from builder_core.system import hooklog, process
from builder_core.text import times
from builder_core.text.quoting import one_line

#: The first in which `rev-parse` takes --end-of-options.
MINIMUM_GIT = "2.30"


def _numbers(said: str) -> tuple[int, ...]:
    found = re.search(r"\d+(\.\d+)*", said)
    return tuple(map(int, found[0].split("."))) if found else ()


def old_git() -> Iterator[Problem]:
    fix = f"Install git {MINIMUM_GIT} or later."
    try:
        version = process.version("git")
    except BuilderError as error:
        yield Problem(error.cause, fix)
    else:
        if _numbers(version) < _numbers(MINIMUM_GIT):
            yield Problem(f"git {version} lacks options that builder uses.", fix)


def newer_major(adapter: Adapter, version: str) -> Iterator[Problem]:
    """A harness with no runner has no verified version to compare with."""
    runner = registry.runner(adapter.NAME)
    if runner:
        pins = (runner.NPM_PACKAGE.rpartition("@")[2], *getattr(runner, "LATER_MAJORS", ()))
        verified = max(_numbers(pin)[:1] for pin in pins)
        if verified and _numbers(version)[:1] > verified:
            yield Problem(
                f"builder is verified up to {adapter.TITLE} {verified[0]}.x, and this is "
                f"{version}. The guards can be off.",
                f"Run `builder verify {adapter.NAME}`. If it fails, upgrade builder, or go back to "
                f"{adapter.TITLE} {verified[0]}.x.",
            )


def bad_copy(adapter: Adapter) -> Iterator[Problem]:
    """A harness still lists a plugin whose files are gone, so run each copy that builder knows."""
    folder = harnesses.plugin_folder(adapter)
    launchers = [os.path.join(folder, "bin", "builder")] if os.path.isdir(folder) else []
    launchers += filter(os.path.exists, [command.path(adapter.NAME)])
    fix = f"Run `builder install {adapter.NAME}`, then start a new session."
    for launcher in launchers:
        result = process.run([launcher, "--version"]) if os.access(launcher, os.X_OK) else None
        if result is None or result.code:
            said = one_line(result.err[-200:]) if result else "The file is gone."
            yield Problem(f"{launcher} does not run, so the guards are off. {said}", fix)
            return
        if () < _numbers(result.out) < _numbers(__version__):
            said = one_line(result.out.strip())
            yield Problem(f"The plugin is {said}, and this command is {__version__}.", fix)
            return


def silent_hooks(adapter: Adapter) -> Iterator[Problem]:
    """Only `builder install` leaves the time of an install: that of the plugin's folder."""
    folder, provider = harnesses.plugin_folder(adapter), registry.transcript(adapter.NAME)
    if not provider or not os.path.isdir(folder):
        return
    installed = os.path.getmtime(folder)
    if (hooklog.last_fired(adapter.NAME) or 0) >= installed:
        return
    ran = max((log.modified for log in provider.logs()), default=0)
    if ran > installed:
        yield Problem(
            f"{adapter.TITLE} ran at {times.local(times.to_rfc3339(ran))}, and no hook has fired "
            "since the install. The guards were off.",
            f"Do this step: {registry.installer(adapter.NAME).AFTER_INSTALL} "
            f"If a new session fires no hook, run `builder verify {adapter.NAME}`.",
        )
