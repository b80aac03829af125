"""`builder install`: give each harness a plugin folder, made from the packages that run now."""

from __future__ import annotations

import argparse
import os
import shutil
from pathlib import Path

from builder_core import __version__
from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.guards import preset
from builder_core.harness import registry
from builder_core.harness.contract import Adapter
from builder_core.ledger import rules, store
from builder_core.plugin import generate, harnesses, live_runs
from builder_core.system import paths, trees

#: A wheel keeps the skills inside builder_core. The plugin has them once, at its root.
_NOT_OF_CORE = ("dev", "skills")
_NOT_OF_AN_ADAPTER = ("evals.py", "samples.py")
_CHECK = "Next, check the install:\n  builder doctor"


def _assemble(draft: str) -> None:
    root = Path(draft)

    def place(name: str) -> str:
        return str(root / "packages" / f"builder-{name}" / "src" / f"builder_{name}")

    for name in registry.every(registry.adapter):
        trees.copy(registry.file(name), place(name), _NOT_OF_AN_ADAPTER)
    # A port that imports the paths of version 0.1 needs their table in its hooks too.
    has_old_port = any(b"builder_core.basics" in path.read_bytes() for path in root.rglob("*.py"))
    unused = _NOT_OF_CORE if has_old_port else (*_NOT_OF_CORE, "_moved")
    trees.copy(paths.PACKAGE, place("core"), unused)
    trees.copy(paths.skills(), str(root / "skills"))
    for name, text in generate.generated().items():
        generate.put(root, name, text)


def write(target: str) -> None:
    trees.replace(target, _assemble)


def configure(parser: argparse.ArgumentParser) -> None:
    output.add_harnesses(parser, "all that are found")


def _install(adapter: Adapter) -> str:
    installer, plugin = registry.installer(adapter.NAME), harnesses.plugin_folder(adapter)
    generate.manifest(adapter.NAME)  # `write` skips a broken one, and this harness needs its own
    is_new = not os.path.exists(plugin)
    write(plugin)
    try:
        with live_runs.kept(adapter.NAME):
            installer.connect(plugin)
    except BuilderError:
        if is_new:
            shutil.rmtree(plugin)
        raise
    return f"builder {__version__} is installed.\n  Your step: {installer.AFTER_INSTALL}"


def _next_command() -> str:
    try:
        if any(rule.effect == preset.EFFECT for rule in rules.read()):
            return _CHECK
    except store.UnavailableError:
        return _CHECK
    return (
        "Next, let agents push work branches and open pull requests with no question:\n"
        f"  {preset.COMMAND} --everywhere"
    )


def run(options: argparse.Namespace) -> int:
    chosen = registry.select(options.harnesses) or harnesses.found()
    if not chosen:
        raise harnesses.none_found()
    code = harnesses.for_each(chosen, _install)
    if any(os.path.exists(harnesses.plugin_folder(adapter)) for adapter in chosen):
        print(f"\n{_CHECK if code else _next_command()}")
    return code
