"""Put each package under packages/ into the bundle, so that a port edits no list of them."""

import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class EachPackage(BuildHookInterface):
    def initialize(self, version, build_data):
        modules = sorted(p.parent for p in Path(self.root).glob("packages/*/src/*/__init__.py"))
        if version == "editable":
            self.folder = tempfile.TemporaryDirectory()
            listing = Path(self.folder.name, "builder_all.pth")
            listing.write_text("".join(f"{module.parent}\n" for module in modules), "utf-8")
            build_data["force_include_editable"][str(listing)] = listing.name
        else:
            build_data["force_include"].update({str(module): module.name for module in modules})
            build_data["force_include"]["skills"] = "builder_core/skills"
