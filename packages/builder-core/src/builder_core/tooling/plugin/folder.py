"""Write a self-contained plugin folder from the packages that run now."""

from __future__ import annotations

import shutil
from pathlib import Path

from builder_core.basics import paths, registry, trees
from builder_core.tooling.plugin import generate


def _assemble(draft: str) -> None:
    root = Path(draft)
    packages = {"core": paths.PACKAGE, **{name: registry.file(name) for name in registry.names()}}
    for name, source in packages.items():
        trees.copy(source, str(root / "packages" / f"builder-{name}" / "src" / f"builder_{name}"))
    # A wheel keeps the skills inside builder_core. The plugin has them once, at its root.
    shutil.rmtree(root / "packages/builder-core/src/builder_core/skills", ignore_errors=True)
    trees.copy(paths.skills(), str(root / "skills"))
    generate.write(root)


def write(target: str) -> None:
    trees.replace(target, _assemble)
