"""Each entry of a setup has a name, such as `hooks.no-prod`: the keys that lead to it.

A new key of builder.json needs no code here, unless it names files.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from builder_core.harness.surface import PAGES
from builder_core.sync.sources import Setup


def _members(value: object) -> dict[str, Any] | None:
    """None for a value that cannot lose a part."""
    if isinstance(value, dict):
        return value
    if isinstance(value, list):
        return {str(item): item for item in value}
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        if not any(field.is_required() for field in fields.values()):
            return {key: getattr(value, key) for key in fields if key in value.model_fields_set}
    return None


def _from_files(setup: Setup) -> dict[str, Any]:
    pages = {kind: {p.name: p for p in setup.pages[::-1] if p.kind == kind} for kind in PAGES}
    return {"guidance": setup.guidance, "skills": setup.skills, **pages}


def _leaves(name: str, value: object) -> Iterator[tuple[str, object]]:
    members = _members(value)
    if members is None:
        yield name, value
    for key, member in (members or {}).items():
        if isinstance(value, BaseModel):
            yield from _leaves(f"{name}.{key}", member)
        else:
            yield f"{name}.{key}", member


def of(setup: Setup) -> dict[str, object]:
    top = {**(_members(setup.spec) or {}), **_from_files(setup), "schema_url": None}
    return dict(leaf for k, value in top.items() if value is not None for leaf in _leaves(k, value))


def _rest(name: str, value: object, names: Collection[str]) -> Any:
    members = _members(value)
    if members is None:
        return value
    kept = {key: member for key, member in members.items() if f"{name}.{key}" not in names}
    if isinstance(value, BaseModel):
        return value.model_construct(**{k: _rest(f"{name}.{k}", v, names) for k, v in kept.items()})
    return kept if isinstance(value, dict) else list(kept.values())


def without(setup: Setup, names: Collection[str]) -> Setup:
    """The same setup, but for the entries with these names."""
    names = {*names} & {*of(setup)}
    if not names:
        return setup
    given = _members(setup.spec) or {}
    fields = {key: _rest(key, value, names) for key, value in given.items() if key not in names}
    return replace(
        setup,
        spec=setup.spec.model_construct(**fields),
        guidance=None if "guidance" in names else setup.guidance,
        skills=_rest("skills", setup.skills, names),
        pages=[page for page in setup.pages if f"{page.kind}.{page.name}" not in names],
    )
