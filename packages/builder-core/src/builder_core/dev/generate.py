"""`builder dev generate`: each file, and the table, that a checkout gets from the code."""

from __future__ import annotations

import argparse
import os
from collections.abc import Mapping
from pathlib import Path

from builder_core.dev import checkout, reference
from builder_core.dev.evals import support
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.plugin.generate import LAUNCHER, generated, put
from builder_core.sync import spec
from builder_core.system import files

#: Folders that hold generated files only.
_OWNED = ("hooks", "skills/builder/harnesses")


def drift(root: Path, more: Mapping[str, str] | None = None) -> dict[str, str]:
    """How each file under the root differs from what the spec gives."""
    wanted, found = {**generated(), **(more or {})}, {}
    for name, text in wanted.items():
        path = root / name
        if not path.is_file():
            found[name] = "missing"
        elif path.read_bytes() != text.encode():
            found[name] = "differs"
        elif name == LAUNCHER and not os.access(path, os.X_OK):
            found[name] = "not executable"
    present = (f"{folder}/{name}" for folder in _OWNED for name in files.names(str(root / folder)))
    return {**found, **{name: "not generated" for name in present if name not in wanted}}


def write(root: Path, more: Mapping[str, str] | None = None) -> list[str]:
    wanted, changed = {**generated(), **(more or {})}, list(drift(root, more))
    for name in changed:
        if name in wanted:
            put(root, name, wanted[name])
        else:
            (root / name).unlink()
    return changed


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 on drift")


def run(options: argparse.Namespace) -> int:
    root = checkout.root()
    for path in root.glob("packages/*/src/builder_*/adapter.py"):
        if path.parent.name.removeprefix("builder_") not in registry.names():
            raise BuilderError(f"{path.parent.name} is not in this environment.", "Run `uv sync`.")
    for name in registry.names():  # an adapter that is skipped would lose its files
        registry.adapter(name)
        registry.manifest(name)
    more = {"builder.schema.json": spec.schema(), reference.PAGE: reference.text()}
    if not options.check:
        for name in write(root, more):
            print(f"updated {name}")
        if support.write(root):
            print(f"updated {support.README}")
        return 0
    found = drift(root, more)
    if support.differs(root):
        found[support.README] = "its support table differs"
    for name, how in found.items():
        print(f"{name}: {how}")
    if found:
        print("Run `builder dev generate`.")
    return 1 if found else 0
