"""Scoped rules, subagents and commands. Each is one page: a few fields, and a text.

A source folder can be a harness's own, so a page can be in any harness's form.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from builder_core.harness.surface import Pages, Surface
from builder_core.sync import places
from builder_core.sync.edits import toml_block
from builder_core.text import front_matter

_ENDING = re.compile(r"((\.instructions|\.agent|\.prompt)?\.mdc?|\.toml)$", re.I)
_PATHS = ("paths", "globs", "applyto")
_EDITS = re.compile(r"(?i)edit|write|\*$")


class Page(NamedTuple):
    #: Its key in builder.json.
    kind: str
    name: str
    file: str
    body: str = ""
    description: str = ""
    #: A rule with none holds for each file.
    paths: Sequence[str] = ()
    is_read_only: bool = False
    #: Its other fields, as they are written.
    rest: Mapping[str, str] = {}
    #: The harness's folder that it is in, if any. Those fields are then for that harness.
    home: str = ""
    #: Why no other harness can get it.
    fault: str = ""
    #: It is the pack's, so its copies are never committed.
    is_private: bool = False
    #: git ignores it, so it must ignore each copy.
    is_personal: bool = False


def forms(surfaces: Mapping[str, Surface], kind: str) -> list[Pages]:
    return [surface.pages[kind] for surface in surfaces.values() if kind in surface.pages]


def faults(found: Iterable[Page]) -> dict[str, list[str]]:
    """Each fault once, with the files that have it."""
    by_fault: dict[str, list[str]] = {}
    for page in found:
        if page.fault:
            by_fault.setdefault(page.fault, []).append(page.file)
    return by_fault


def _parts(text: str, form: Pages | None) -> tuple[dict[str, str], str]:
    if re.search("[\0\udc80-\udcff]", text):
        raise ValueError("it is not UTF-8 text")
    text = re.sub(r"\r\n?", "\n", text.lstrip("\ufeff"))
    if not (form and form.body):
        return front_matter.split(text)
    table = toml_block.loads(text)
    body = str(table.pop(form.body, "")).strip("\n")
    return {key: front_matter.written(str(value)) for key, value in table.items()}, body


def _has(fields: Mapping[str, str], members: Sequence[tuple[str, str]]) -> bool:
    """Whether it has each of these fixed members."""
    return bool(members) and all(
        front_matter.scalar(raw) in front_matter.scalar(fields.get(key.lower(), "")).lower()
        for key, raw in members
    )


def _cannot_edit(fields: Mapping[str, str]) -> bool:
    tools, denied = (
        front_matter.items(fields.get(key, "")) for key in ("tools", "disallowedtools")
    )
    if switches := re.findall(r"(?m)^\s+(\w+):\s*(true|false)", fields.get("tools", "")):
        return ("edit", "false") in switches
    return (bool(tools) and not any(map(_EDITS.search, tools))) or {"Edit", "Write"} <= {*denied}


def _filled(page: Page, text: str, own: Pages | None, known: Sequence[Pages]) -> Page:
    written, body = _parts(text, own)
    fields = {key.lower(): raw for key, raw in written.items()}
    name, description = (front_matter.scalar(fields.get(k, "")) for k in ("name", "description"))
    page = page._replace(body=body, description=description)
    used = {"name", "description", *(key.lower() for key, _ in (own.fixed if own else ()))}
    if page.kind == "scoped_rules":
        used |= {*_PATHS, "alwaysapply"}
        is_always = front_matter.scalar(fields.get("alwaysapply", "")).lower() == "true"
        paths = [path for key in _PATHS for path in front_matter.items(fields.get(key, "")) if path]
        if own and own.always and not paths and not is_always:
            raise ValueError("it has no paths, and loads only on request")
        page = page._replace(paths=() if is_always or paths == ["**"] else paths)
    if page.kind == "subagents":
        if not description or not body.strip():
            raise ValueError(f"a subagent needs a {'text' if description else 'description'}")
        is_read_only = _cannot_edit(fields) or any(_has(fields, form.read_only) for form in known)
        name = name if re.fullmatch(r"\w[\w-]{0,63}", name) else os.path.basename(page.name)
        page = page._replace(name=name, is_read_only=is_read_only)
        used |= {"readonly"}
    return page._replace(rest={key: raw for key, raw in written.items() if key.lower() not in used})


def read(root: str, kind: str, folder: str, surfaces: Mapping[str, Surface]) -> Iterator[Page]:
    known, top = forms(surfaces, kind), places.real_name(root, folder)
    owners = (form for form in known for one in form.sources if places.are_one(root, one, top))
    own = min(owners, key=lambda form: not places.are_one(root, form.folder, top), default=None)
    for place, folders, names in os.walk(os.path.join(root, top)):
        folders.sort()
        for name in sorted(names):
            file = os.path.relpath(os.path.join(place, name), root)
            stem, found = _ENDING.subn("", os.path.relpath(file, top))
            is_toml = name.lower().endswith(".toml")
            if not found or name.lower() == "readme.md" or is_toml != bool(own and own.body):
                continue
            page = Page(kind, stem, file, home=os.path.normpath(folder) if own else "")
            if (text := places.text(root, places.real_name(root, file))) is not None:
                try:
                    yield _filled(page, text, own, known)
                except ValueError as error:
                    yield page._replace(fault=str(error))
