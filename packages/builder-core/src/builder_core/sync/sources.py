"""The setup that `builder.json` describes, with the files that it names."""

from __future__ import annotations

import itertools
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.surface import PAGES, Surface
from builder_core.sync import lock, pages, places, spec_file
from builder_core.sync.pages import Page
from builder_core.sync.places import Content
from builder_core.sync.spec import Spec
from builder_core.system import files
from builder_core.text import blocks

AGENTS = "AGENTS.md"
_MAX_SKILL_FILES, _MAX_SKILL_BYTES = 2000, 20_000_000
_LITTER = (".DS_Store", "__pycache__", ".git", "node_modules")
SCRIPT_END = r"\.(sh|py|[cm]?js|ts|rb)"
_PATH = re.compile(rf"(?![/~@-])[\w. /@+-]*(/[\w. @+-]+|{SCRIPT_END})")
#: A word that can stand before a script: an interpreter, an option or a variable.
LAUNCHER = re.compile(
    r"(\S*/)?((ba|da|z)?sh|python[\d.]*|node|ruby|perl|env)"
    r"|uv|poetry|deno|bun|npx|tsx|run|-(?![cemp]$)\S+|\w+=\S*"
)
#: A package manager makes these, so a new clone does not have them.
_INSTALLED = re.compile(r"(.*/)?(node_modules|\.?venv)/")


class Skill(NamedTuple):
    folder: str
    files: dict[str, Content]
    #: It is the pack's, so its copies are never committed.
    is_private: bool = False
    #: Later folders of the setup with a skill of this name. A harness that reads one keeps it.
    namesakes: tuple[str, ...] = ()


@dataclass
class Setup:
    spec: Spec
    #: For the block in AGENTS.md. It is empty where AGENTS.md itself is the source.
    guidance: str | None = None
    skills: dict[str, Skill] = field(default_factory=dict)
    #: The rules, subagents and commands. Of two with one name, the first is the source.
    pages: list[Page] = field(default_factory=list)
    #: From a team's pack: the files that its commands need, and the names of its servers.
    pack_files: dict[str, Content] = field(default_factory=dict)
    pack_servers: set[str] = field(default_factory=set)
    pack_notes: list[str] = field(default_factory=list)
    #: Its adopted and its approved revision, and whether the lock must name them in any case.
    revisions: tuple[str, str] | None = None
    moves_lock: bool = False


def all_surfaces() -> dict[str, Surface]:
    return registry.every(registry.surface)


def surfaces(spec: Spec, source: str = spec_file.NAME) -> dict[str, Surface]:
    """Those that the spec chooses, in an order that does not depend on its list."""
    known = all_surfaces()
    for name in spec.harnesses:
        if name not in known:
            if registry.surface(name):  # if the package is broken, one of these gives the cause
                registry.adapter(name)
            fix = f"There is no adapter for {name!r}. Name any of: {', '.join(known)}."
            raise spec_file.wrong(source, "harnesses", fix)
        if known[name].experimental and not spec.experimental:
            raise BuilderError(
                f"{name} is experimental: {known[name].experimental.rstrip('.')}.",
                f'To use it, give `builder init` --experimental, or put "experimental": true in '
                f"{source}.",
            )
    return {name: surface for name, surface in known.items() if name in spec.harnesses}


def script(root: str, run: str) -> str | None:
    """The file of the repository that a hook's command starts, if it names one."""
    if os.path.isfile(os.path.join(root, run)):
        return run
    try:
        words = shlex.split(run)
    except ValueError:
        return None
    rest = list(itertools.dropwhile(LAUNCHER.fullmatch, words))
    if rest and _PATH.fullmatch(rest[0]) and not _INSTALLED.match(rest[0]):
        return rest[0]
    # After another program, such a word can be a package's name or plain text.
    named = (word for word in words[1:2] if _PATH.fullmatch(word))
    return next((word for word in named if os.path.isfile(os.path.join(root, word))), None)


def bundle(root: str, folder: str) -> Skill:
    found: dict[str, Content] = {}
    size = 0
    for place, folders, names in os.walk(os.path.join(root, folder), followlinks=True):
        folders[:] = sorted(set(folders) - set(_LITTER))
        for name in sorted(set(names) - set(_LITTER)):
            path = os.path.relpath(os.path.join(place, name), root)
            if content := places.read(root, places.real_name(root, path)):
                found[os.path.relpath(path, folder)] = content
                size += len(content.text)
            if len(found) > _MAX_SKILL_FILES or size > _MAX_SKILL_BYTES:
                raise BuilderError(
                    f"The skill {folder} has more than 2,000 files or 20 MB.", "Make it smaller."
                )
        for name in folders:
            places.real_name(root, os.path.relpath(os.path.join(place, name), root))
    return Skill(os.path.realpath(os.path.join(root, folder)), found)


def owned(root: str) -> dict[str, lock.Record]:
    """What the locks list, by the name of each file."""
    locks = (lock.parse(name, places.text(root, name)) for name in (lock.LOCAL, lock.SHARED))
    return {name: record for one in locks for name, record in one.files.items()}


def _skill_places(root: str, spec: Spec, source: str) -> Iterator[str]:
    for given in spec.skills:
        top = places.real_name(root, given)
        if not os.path.isdir(os.path.join(root, top)):
            raise spec_file.wrong(source, "skills", f"There is no folder {given}. Add it.")
        names = files.names(os.path.join(root, top))
        if "SKILL.md" in names:
            yield os.path.normpath(given)
            continue
        for name in names:
            inside = files.names(os.path.join(root, top, name))
            if "SKILL.md" in inside:
                yield os.path.join(top, name)
            elif "skill.md" in map(str.lower, [name, *inside]):
                fix = f"Give each skill a folder in {given}, with SKILL.md in that letter case."
                raise spec_file.wrong(source, "skills", fix)


def _skills(root: str, spec: Spec, source: str) -> dict[str, Skill]:
    """The first of each name. A source can be a harness's folder, which also holds copies."""
    copies = owned(root) if spec.skills and source == spec_file.NAME else {}
    by_name: dict[str, list[str]] = {}
    for place in _skill_places(root, spec, source):
        if f"{(folder := places.real_name(root, place))}/SKILL.md" not in copies:
            by_name.setdefault(os.path.basename(place), []).append(folder)
    return {
        name: bundle(root, first)._replace(namesakes=tuple(others))
        for name, (first, *others) in by_name.items()
    }


def page_folders(spec: Spec) -> list[tuple[str, str]]:
    """Each kind of page, with each of its folders."""
    return [(kind, folder) for kind in PAGES for folder in getattr(spec, kind)]


def _pages(root: str, spec: Spec, source: str) -> list[Page]:
    found: list[Page] = []
    for kind, folder in page_folders(spec):
        if not os.path.isdir(os.path.join(root, places.real_name(root, folder))):
            raise spec_file.wrong(source, kind, f"There is no folder {folder}. Add it.")
        found += pages.read(root, kind, folder, all_surfaces())
    return found


def guidance(root: str, spec: Spec, source: str = spec_file.NAME) -> str | None:
    if spec.guidance is None:
        return None
    text = places.prose(root, places.real_name(root, spec.guidance))
    if text is None:
        raise spec_file.wrong(source, "guidance", f"There is no file {spec.guidance}. Add it.")
    if re.search("[\udc80-\udcff]", text):  # those bytes would spoil each file that gets them
        raise spec_file.wrong(source, "guidance", f"Save {spec.guidance} as UTF-8.")
    try:
        block = blocks.find(text, True)
        if block and any(block.body == s.guidance.bridge for s in all_surfaces().values()):
            text = blocks.without(text, True)  # an earlier sync put the bridge in the source
        if source != spec_file.NAME or not places.are_one(root, spec.guidance, AGENTS):
            blocks.put("", text, True)
    except blocks.MalformedError as error:
        raise spec_file.wrong(source, "guidance", f"Correct {spec.guidance}: {error}.") from error
    return text.strip("\n")


def of_folder(root: str, source: str = spec_file.NAME) -> Setup:
    spec = spec_file.read(root, source)
    return Setup(
        spec, guidance(root, spec, source), _skills(root, spec, source), _pages(root, spec, source)
    )


def own(root: str) -> Setup:
    """The repository's setup, without its team's pack."""
    setup = of_folder(root)
    if setup.spec.guidance and places.are_one(root, setup.spec.guidance, AGENTS):
        setup.guidance = ""
    return setup


def chosen(setup: Setup) -> Setup:
    """The same setup, if it names a harness."""
    if not setup.spec.harnesses:
        fix = f"List those that get files. The choices are: {', '.join(all_surfaces())}."
        raise spec_file.wrong(spec_file.NAME, "harnesses", fix)
    return setup
