"""The files of a plugin folder that come from the code: launcher, manifests and mappings."""

from __future__ import annotations

import json
from pathlib import Path

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.contract import Manifest
from builder_core.harness.manifests import SPEC
from builder_core.plugin import launcher
from builder_core.system import files

LAUNCHER = "bin/builder"


def manifest(harness: str) -> Manifest:
    found = registry.manifest(harness)
    if found is None:
        raise BuilderError(f"builder_{harness} has no manifest.py.", "Update that package.")
    return found


def with_plugin() -> list[str]:
    return list(filter(registry.has_plugin, registry.names()))


def _joined(first: str, second: str) -> str:
    """Several harnesses can read one JSON file, each for its own keys."""
    fields = {**json.loads(first), **json.loads(second)}
    return json.dumps(fields, indent=2, ensure_ascii=False) + "\n"


def generated() -> dict[str, str]:
    texts = {LAUNCHER: launcher.generate(), "hooks/launcher.js": launcher.for_javascript()}
    for name, found in registry.every(registry.manifest).items():
        for path, text in found.generate(SPEC).items():
            texts[path] = _joined(texts[path], text) if path in texts else text
        texts[f"skills/builder/harnesses/{name}.md"] = files.read(registry.file(name, "mapping.md"))
    return texts


def put(root: Path, name: str, text: str) -> None:
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    files.write(str(root / name), text, 0o755 if name == LAUNCHER else 0o644)
