"""The block in AGENTS.md, the bridges to it, and the person's own notes."""

from __future__ import annotations

import os
import re

from builder_core.harness.surface import Guidance, Surface
from builder_core.sync import places, sources
from builder_core.sync.projection import Projection
from builder_core.sync.sources import AGENTS
from builder_core.sync.wants import Entry
from builder_core.text import blocks


def own_text(root: str, name: str) -> str:
    """A file without builder's block. The edit of that file reports a malformed one."""
    text = places.prose(root, name) or ""
    try:
        return blocks.without(text, True)
    except blocks.MalformedError:
        return text


def includes(text: str, bridge: str) -> bool:
    line = re.escape(bridge).replace("@", r"@(\./)?")
    prose = re.sub(r"(?ms)^(```|~~~).*?^\1", "", text)
    return bool(bridge and re.search(rf"(?<!\S){line}(?!\S)", prose))


def bridges(form: Guidance) -> dict[str, str]:
    """Each file of a harness that does not read AGENTS.md, with the line that includes it."""
    return {file: line for file, line in ((form.file, form.bridge), form.aside) if line}


def _is_source(out: Projection, name: str) -> bool:
    return places.are_one(out.root, name, out.spec.guidance or AGENTS)


def _bridge(out: Projection, form: Guidance, shared: str, is_overheard: bool) -> None:
    """`is_overheard`: another harness reads this one's file too, and would follow the bridge."""
    lines = bridges(form)
    texts = {file: own_text(out.root, file).strip() for file in lines}
    for file, text in texts.items():
        if places.are_one(out.root, file, AGENTS) or includes(text, lines[file]) or text == shared:
            return
    source = next((text for file, text in texts.items() if _is_source(out, file)), "")
    file, line = (
        form.aside if (is_overheard or source) and all(form.aside) else (form.file, form.bridge)
    )
    if includes(places.prose(out.root, form.file) or "", form.bridge):  # it stays where it is
        out.want(form.file, "block").body = form.bridge
    elif source and not _is_source(out, file):  # a bridge would repeat the source
        out.want(file, "block").body = shared.replace(source, "", 1).strip()
    elif not any(shared in text for text in texts.values()):
        out.want(file, "block").body = line


def _keep_fallback(out: Projection, harness: str, surface: Surface) -> None:
    """A new AGENTS.md hides the file that the harness has read until now."""
    form, file = surface.guidance, places.in_use(out.root, surface.mcp.files)
    record = out.owned.get(places.real_name(out.root, file))
    is_listed = record and any(entry.path == form.more for entry in record.entries)
    if not is_listed and form.fallback in (places.text(out.root, file) or ""):
        return
    if form.more and (is_listed or places.read(out.root, AGENTS) is None):
        want = out.want(file, "json")
        want.entries.append(Entry(form.more, form.fallback, mark=form.fallback))
        want.header = surface.mcp.header
    else:
        out.note(harness, f"It reads {AGENTS} in place of {form.fallback}.")


def _name_doubles(out: Projection, harness: str, form: Guidance, shared: str) -> None:
    lines = [line for s in sources.all_surfaces().values() for line in bridges(s.guidance).values()]
    whole = out.wants.get(AGENTS)
    first = whole.body if whole and whole.kind == "file" else places.text(out.root, AGENTS)
    for file in form.also:
        text = places.text(out.root, file)
        if not text or text == first:
            continue
        if any(includes(text, line) for line in lines):
            fix = "Remove the lines that include it there, then run sync."
            out.note(harness, f"It gets {AGENTS} a second time through {file}. {fix}")
        elif _is_source(out, file) or shared in text:
            out.note(harness, f"It gets the guidance twice: from {AGENTS} and from {file}.")


def _agents(out: Projection, guidance: str, overheard: set[str]) -> str:
    """Returns the person's own text in AGENTS.md.

    Where a harness reads the source too, a new AGENTS.md is its exact copy, and so counts once.
    """
    record = out.owned.get(places.real_name(out.root, AGENTS))
    source = next((file for file in sorted(overheard) if _is_source(out, file)), "")
    is_copy = source and (places.prose(out.root, source) or "").strip("\n") == guidance
    is_new = is_copy and not os.path.lexists(os.path.join(out.root, AGENTS))
    if guidance and (record.kind == "file" if record else is_new):
        out.file(AGENTS, (is_copy and places.text(out.root, source)) or f"{guidance}\n")
        return ""
    if guidance:
        out.want(AGENTS, "block").body = guidance
    return own_text(out.root, AGENTS).strip()


def _personal_notes(root: str) -> list[str]:
    names = sorted({s.guidance.personal for s in sources.all_surfaces().values()} - {""})
    return [text for name in names if (text := (places.prose(root, name) or "").strip())]


def _override(out: Projection, harness: str, name: str, shared: str) -> str:
    """Returns the text that the harness reads."""
    out.ignored.append(name)
    notes, text = _personal_notes(out.root), places.prose(out.root, name)
    if text is not None and text == own_text(out.root, name) and "builder:begin" not in text:
        out.note(harness, f"{name} is not builder's, so it is kept. It hides {AGENTS}.")
        return text
    if not notes:
        return shared
    want = out.want(name, "block")
    want.body, want.is_private = "\n\n".join(filter(None, [shared, *notes])), True
    return want.body


def project(out: Projection) -> None:
    guidance = out.setup.guidance
    forms = {harness: surface.guidance for harness, surface in out.surfaces.items()}
    overheard = {file for form in forms.values() for file in form.also}
    is_read = guidance is not None or any(form.override for form in forms.values())
    own = _agents(out, guidance or "", overheard) if is_read else ""
    shared = "\n\n".join(filter(None, [own, guidance])).strip()
    for harness, form in forms.items():
        if guidance is not None and shared:
            if form.bridge:
                _bridge(out, form, shared, form.file in overheard)
            _name_doubles(out, harness, form, shared)
        is_hidden = form.fallback and not places.are_one(out.root, form.fallback, AGENTS)
        if (
            is_hidden
            and guidance
            and not own
            and own_text(out.root, form.fallback).strip() not in shared
        ):
            _keep_fallback(out, harness, out.surfaces[harness])
        text = _override(out, harness, form.override, shared) if form.override else shared
        if form.limit_bytes and len(places.Content(text).raw()) > form.limit_bytes:
            out.note(harness, f"It reads only the first {form.limit_bytes:,} bytes of guidance.")
