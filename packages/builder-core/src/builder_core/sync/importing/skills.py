"""The folders of skills that the harnesses read. They stay where they are, as the source."""

from __future__ import annotations

import glob
import os

from builder_core.errors import BuilderError
from builder_core.sync import ignoring, places, sources
from builder_core.sync.handover import Handed
from builder_core.sync.importing.found import Proposal, left
from builder_core.sync.places import Content
from builder_core.system import files

_PAGE = "SKILL.md"
#: By its name, the files of each skill.
_Skills = dict[str, dict[str, Content]]


def _tops(root: str) -> list[str]:
    """Each harness's folder, then those of the same form, such as an older or a foreign one."""
    known = [surface.skills for surface in sources.all_surfaces().values()]
    others = (os.path.relpath(p, root) for p in glob.glob(f"{glob.escape(root)}/.*/skills"))
    return list(dict.fromkeys([*known, *sorted(others)]))


def _skill(root: str, place: str) -> dict[str, Content] | str:
    """A text says why it is no skill that sync can copy."""
    path = os.path.join(root, place)
    if not os.path.isdir(path):
        return "it is not a folder" if os.path.exists(path) else "it is a link that leads nowhere"
    if _PAGE not in files.names(path):
        if glob.glob(f"{glob.escape(path)}/*/{_PAGE}"):  # such a folder can be an archive
            return f'it is a group of skills. To spread them, add {place} to "skills"'
        return f"it has no {_PAGE}, in that letter case"
    try:
        return sources.bundle(root, places.real_name(root, place)).files
    except BuilderError as error:
        return error.cause.rstrip(".")


def _read(root: str, top: str, notes: list[str]) -> tuple[_Skills, bool]:
    """Its skills, and whether builder.json can name the whole folder."""
    copies, found, is_whole = sources.owned(root), {}, True
    names = [name for name in files.names(os.path.join(root, top)) if name[0] != "."]
    real = {name: os.path.relpath(os.path.realpath(f"{root}/{top}/{name}"), root) for name in names}
    pages = {name: f"{place}/{_PAGE}" for name, place in real.items() if place[:3] != "../"}
    ignored = ignoring.by_the_person(root, pages.values(), copies) if pages else set()
    for name in names:
        if pages.get(name) in copies or name.lower() == "readme.md":
            continue
        skill = "git ignores it" if pages.get(name) in ignored else _skill(root, f"{top}/{name}")
        if isinstance(skill, str):
            notes.append(left(name, top, skill))
            inside = [name, *files.names(os.path.join(root, top, name))]
            is_whole &= _PAGE.lower() not in map(str.lower, inside)
        else:
            found[name] = skill
    return found, is_whole


def _copy(root: str, top: str, name: str, inside: dict[str, Content]) -> list[Handed]:
    """A copy that was kept by hand becomes sync's, so that an edit of the source reaches it."""
    readers = [harness for harness, one in sources.all_surfaces().items() if one.skills == top]
    names = (f"{top}/{name}/{file}" for file in inside if readers)
    return [Handed(n, (), ("skills",), readers) for n in names if places.real_name(root, n) == n]


def collect(root: str) -> Proposal:
    notes: list[str] = []
    tops: dict[str, str] = {}
    for top in _tops(root):
        real = os.path.realpath(os.path.join(root, top))
        tops.setdefault(real, top if real[: len(root) + 1] != f"{root}/" else real[len(root) + 1 :])
    read = {top: _read(root, top, notes) for top in tops.values()}

    def real_skills(top: str) -> int:
        return sum(not os.path.islink(os.path.join(root, top, name)) for name in read[top][0])

    listed: list[str] = []
    first: dict[str, str] = {}
    handed: list[Handed] = []
    for top in sorted(read, key=real_skills, reverse=True):
        skills, is_whole = read[top]
        new = [n for n in skills if n not in first or skills[n] != read[first[n]][0][n]]
        listed += [top] if new and is_whole else [f"{top}/{name}" for name in new]
        if rivals := ", ".join(f"{first[name]}/{name}" for name in new if name in first):
            notes.append(f"{top} keeps its own text. The other harnesses get that of {rivals}.")
        for name in () if new and is_whole else sorted(skills.keys() - {*new}):
            handed += _copy(root, top, name, skills[name])
        first.update({name: top for name in new if name not in first})
    return Proposal(listed[0] if len(listed) == 1 and listed[0] in read else listed, notes, handed)
