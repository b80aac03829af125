"""The package.json from which opencode loads plugin.js."""

from __future__ import annotations

from typing import Literal

from builder_core.harness.manifests import Identity, Model, Spec


class Package(Identity):
    """It has no scripts or workspaces: with either, an install from git runs npm and can fail."""

    private: Literal[True] = True
    type: Literal["module"] = "module"
    main: str
    #: opencode 2 ignores `main`.
    exports: dict[str, str]


MODELS: dict[str, type[Model]] = {"package.json": Package}


def generate(spec: Spec) -> dict[str, str]:
    folder = "./packages/builder-opencode/src/builder_opencode"
    main = f"{folder}/plugin.js"
    exports = {".": main, "./tui": f"{folder}/terminal.js"}
    return {"package.json": Package(**dict(spec.identity), main=main, exports=exports).text()}
