"""Each rule, subagent and command, once for each harness, in that harness's form."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from builder_core.harness.surface import PAGES, Pages
from builder_core.sync import ignoring, places
from builder_core.sync.edits import toml_block
from builder_core.sync.pages import Page, faults
from builder_core.sync.projection import Projection
from builder_core.system import paths
from builder_core.text import front_matter
from builder_core.text.quoting import one_line


def _expanded(pattern: str) -> list[str]:
    """Where commas part the patterns, one in braces would cut its pattern in two."""
    found = re.search(r"\{([^{}]*,[^{}]*)\}", pattern)
    if found is None or pattern.count(",") > 16:
        return [pattern]
    head, tail = pattern[: found.start()], pattern[found.end() :]
    return [one for part in found[1].split(",") for one in _expanded(head + part + tail)]


def _scope(form: Pages, page: Page) -> dict[str, str]:
    if not page.paths:
        return dict(form.always)
    line = ",".join(one for path in page.paths for one in _expanded(path))
    styles = {"list": front_matter.written(page.paths), "text": front_matter.written(line)}
    return {form.paths: {**styles, "bare": " ".join(line.split())}[form.paths_style]}


def _keeps_rest(form: Pages, page: Page) -> bool:
    return page.home == form.folder if page.home else form.keeps_rest


def _text(form: Pages, page: Page) -> str:
    given = {"name": page.name, "description": page.description}
    fields = {key: front_matter.written(given[key]) for key in form.fields if given[key]}
    fields.update({**dict(form.fixed), **(_scope(form, page) if form.paths else {})})
    fields.update(form.read_only if page.is_read_only else ())
    fields.update(page.rest if _keeps_rest(form, page) else {})
    if not form.body:
        return front_matter.joined(fields, page.body)
    table = {key: front_matter.scalar(raw) for key, raw in fields.items()}
    return toml_block.dumps({**table, form.body: f"{page.body}\n"})


def _is_in(root: str, file: str, folders: Sequence[str]) -> bool:
    real = (os.path.realpath(os.path.join(root, folder)) for folder in folders)
    return any(paths.is_within(os.path.join(root, file), folder) for folder in real)


def _write(out: Projection, form: Pages, page: Page) -> str | None:
    """Returns the file's real name, unless the repository has its own."""
    file = places.real_name(out.root, f"{form.folder}/{page.name}{form.ending}")
    if page.is_private and file not in out.owned and places.read(out.root, file):
        out.note(None, f"Your own {file} wins over the pack's.")
        return None
    if file not in out.owned and os.path.exists(os.path.join(out.root, file)):
        sources = (one.file for one in out.setup.pages if not one.is_private)
        if any(places.are_one(out.root, file, source) for source in sources):
            return None
    out.file(file, _text(form, page)).is_private = page.is_private or page.is_personal
    return file


def _give(out: Projection, harness: str, form: Pages, pages: dict[str, list[Page]]) -> None:
    """`pages` has each copy of a name. The first is the source, and new copies join the list."""
    lost: dict[str, list[str]] = {}
    for name, copies in pages.items():
        page = copies[0]
        files = (copy.file for copy in copies if not (copy is page and page.is_private))
        if any(_is_in(out.root, file, form.folders) for file in files):
            continue
        if file := _write(out, form, page):
            copies.append(page._replace(file=file))
            for key in () if _keeps_rest(form, page) else page.rest:
                lost.setdefault(key, []).append(name)
    if lost:
        names = one_line(", ".join(sorted({name for some in lost.values() for name in some})), 80)
        out.note(harness, f"Its copy of {names} lacks these fields: {', '.join(lost)}.")


def _name_doubles(out: Projection, harness: str, form: Pages, pages: dict[str, list[Page]]) -> None:
    doubles = [
        name
        for name, copies in pages.items()
        if len({one.file for one in copies if _is_in(out.root, one.file, form.folders)}) > 1
    ]
    if doubles and form.paths:  # of two subagents or commands with one name, one wins
        names, folders = one_line(", ".join(doubles), 80), " and ".join(form.folders)
        out.note(harness, f"It gets {names} twice, from {folders}. Keep the source elsewhere.")


def _hide(out: Projection, folder: str) -> None:
    """The folder ignores each private page itself, so a new one changes no tracked file."""
    top = places.real_name(out.root, folder)
    private = [name for name, want in out.wants.items() if want.is_private]
    names = {os.path.relpath(name, top) for name in private if name.startswith(top + os.sep)}
    if names:
        want = out.want(f"{top}/{ignoring.NAME}", "block")
        want.body = "\n".join(map(ignoring.pattern, sorted({*names, ignoring.NAME})))
        want.is_private = True


def _sources(out: Projection, kind: str) -> dict[str, list[Page]]:
    found: dict[str, list[Page]] = {}
    listed = [page for page in out.setup.pages if page.kind == kind]
    own = [page.file for page in listed if not page.is_private]
    ignored = ignoring.by_the_person(out.root, own, out.owned) if own else set()
    listed = [page for page in listed if page.is_private or page.file not in out.owned]
    for fault, (first, *rest) in faults(listed).items():
        some = f"{first} and {len(rest)} more" if rest else first
        out.note(None, one_line(f"No harness gets a copy of {some}: {fault}.", 300))
    for page in listed:
        if not page.fault and not (page.is_private and page.name in found):
            found.setdefault(page.name, []).append(page._replace(is_personal=page.file in ignored))
    return found


def project(out: Projection) -> None:
    for kind in PAGES:
        pages = _sources(out, kind)
        forms = {name: s.pages[kind] for name, s in out.surfaces.items() if kind in s.pages}
        for harness in out.surfaces if pages else ():
            if harness not in forms:
                out.note(harness, f"It has no form for {kind.replace('_', ' ')}, so it gets none.")
        # One that also reads another's folder comes last, and needs no copy of what is there.
        for harness, form in sorted(forms.items(), key=lambda pair: len(pair[1].also)):
            _give(out, harness, form, pages)
        for harness, form in forms.items() if pages else ():
            _name_doubles(out, harness, form, pages)
            _hide(out, form.folder)
