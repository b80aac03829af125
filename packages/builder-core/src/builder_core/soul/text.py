"""The parts of the start text, and the limit on its size."""

from __future__ import annotations

import os

from builder_core.harness import registry
from builder_core.system import files

#: Harnesses cut or drop a hook's context at about 10,000 bytes.
MAX_BYTES = 9000
MAX_MAPPING_LINES = 15


def _read(name: str) -> str:
    return files.read(os.path.join(os.path.dirname(__file__), name)).strip()


def soul() -> str:
    return _read("soul.md")


def subagent_rules() -> str:
    return _read("subagent.md")


def mapping(harness: str) -> str:
    """The first section of the harness's mapping file. The builder skill has all of it."""
    section = files.read(registry.file(harness, "mapping.md")).partition("\n## ")[0]
    lines = [line.removeprefix("# ") for line in section.splitlines() if line.strip()]
    return "\n".join(lines[:MAX_MAPPING_LINES])


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def compose(first: str, parts: dict[str, str]) -> str:
    """Join the named parts to the first while they fit, and name those that do not."""
    room = MAX_BYTES - _size(first) - _size(", ".join(parts)) - 40
    kept, left_out = [first], []
    for name, part in parts.items():
        if _size(part) + 2 > room:
            left_out.append(name)
        elif part:
            kept.append(part)
            room -= _size(part) + 2
    if left_out:
        kept.append(f"Left out for size: {', '.join(left_out)}.")
    return "\n\n".join(filter(None, kept))
