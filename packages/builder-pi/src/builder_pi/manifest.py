"""pi's keys in the plugin's package.json."""

from __future__ import annotations

from typing import Literal

from builder_core.harness.manifests import Identity, Model, Spec


class Resources(Model):
    extensions: list[str]
    skills: list[str]


class Package(Identity):
    private: Literal[True] = True
    type: Literal["module"] = "module"
    pi: Resources


MODELS: dict[str, type[Model]] = {"package.json": Package}


def generate(spec: Spec) -> dict[str, str]:
    extension = "./packages/builder-pi/src/builder_pi/builder.js"
    resources = Resources(extensions=[extension], skills=["./skills"])
    return {"package.json": Package(**dict(spec.identity), pi=resources).text()}
