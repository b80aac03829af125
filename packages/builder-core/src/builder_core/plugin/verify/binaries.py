"""Take a pinned program from npm into builder's cache."""

from __future__ import annotations

import os
import re
import sys

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.contract import Adapter
from builder_core.harness.runner import Runner
from builder_core.system import files, locks, paths, process


def fetch_package(package: str, program: str, title: str) -> str:
    """The path of the pinned program. Only the first call downloads it."""
    folder = paths.cache("harnesses", package.lstrip("@").replace("/", "-"))
    done = os.path.join(folder, "fetched")
    files.make_private_folder(folder)
    with locks.held(folder):
        if not os.path.exists(done):
            if not process.which("npm"):
                raise BuilderError(
                    f"npm is not on PATH, so builder cannot fetch {title}.",
                    f"Install Node.js, or install {title} yourself.",
                )
            print(f"Fetching {package}", file=sys.stderr, flush=True)
            install = ["npm", "install", "--no-audit", "--no-fund", "--prefix", folder]
            process.output([*install, package], seconds=900)
            files.write(done, "")
    return os.path.join(folder, "node_modules", ".bin", program)


def old_node(adapter: Adapter, runner: Runner) -> BuilderError | None:
    """npm installs a package on a Node.js that is too old for it, and it then fails to start."""
    wanted = getattr(runner, "MINIMUM_NODE", ())
    found = process.version("node") if wanted and process.which("node") else ""
    if not found or tuple(map(int, re.findall(r"\d+", found))) >= wanted:
        return None
    return BuilderError(
        f"{adapter.TITLE} needs Node.js {'.'.join(map(str, wanted))} or later, not {found}.",
        "Put a newer one first on PATH.",
    )


def fetch(adapter: Adapter, runner: Runner) -> str:
    if fault := old_node(adapter, runner):
        raise fault
    return fetch_package(runner.NPM_PACKAGE, adapter.PROGRAMS[0], adapter.TITLE)


def locate(adapter: Adapter, may_fetch: bool) -> str | None:
    """The installed program, else the pinned one. None for a harness that has no runner."""
    found = registry.runner(adapter.NAME)
    if found is None:
        return None
    return process.find(adapter.PROGRAMS) or (fetch(adapter, found) if may_fetch else None)
