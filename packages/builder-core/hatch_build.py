"""Put the repository's skills/ into builder-core's sdist and wheel."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class IncludeSkills(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        package = Path(self.root)
        # An editable install reads skills/ in place, and an unpacked sdist has its own copy.
        if version != "editable" and not (package / "PKG-INFO").exists():
            inside = Path("src" if self.target_name == "sdist" else "", "builder_core", "skills")
            build_data["force_include"][str(package.parents[1] / "skills")] = inside.as_posix()
