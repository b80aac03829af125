"""The block in AGENTS.md, the bridges to it, and the person's own notes."""

from __future__ import annotations

import re

from builder_core.harness.surface import Guidance
from builder_core.sync import places, sources
from builder_core.sync.projection import Projection
from builder_core.sync.sources import AGENTS
from builder_core.text import blocks


def _own_text(root: str, name: str) -> str:
    """A file without builder's block. The edit of that file reports a malformed one."""
    text = places.prose(root, name) or ""
    try:
        return blocks.without(text, True)
    except blocks.MalformedError:
        return text


def _bridge(out: Projection, form: Guidance) -> None:
    if not form.bridge or places.are_one(out.root, form.file, AGENTS):
        return
    line = re.escape(form.bridge).replace("@", r"@(\./)?")
    text = re.sub(r"(?ms)^(```|~~~).*?^\1", "", _own_text(out.root, form.file))
    if not re.search(rf"(?<!\S){line}(?!\S)", text):
        out.want(form.file, "block").body = form.bridge


def _has_it_all(root: str, form: Guidance, shared: str) -> bool:
    """The harness's own file is the source, so a bridge would only repeat it."""
    return bool(form.bridge) and _own_text(root, form.file).strip() == shared.strip()


def _personal_notes(root: str) -> list[str]:
    names = sorted({s.guidance.personal for s in sources.all_surfaces().values()} - {""})
    return [text for name in names if (text := (places.prose(root, name) or "").strip())]


def _override(out: Projection, harness: str, name: str, shared: str) -> str:
    """Returns the text that the harness reads."""
    out.ignored.append(name)
    notes, text = _personal_notes(out.root), places.prose(out.root, name)
    if text is not None and text == _own_text(out.root, name) and "builder:begin" not in text:
        out.note(harness, f"{name} is not builder's, so it is kept. It hides {AGENTS}.")
        return text
    if not notes:
        return shared
    want = out.want(name, "block")
    want.body, want.is_private = "\n\n".join(filter(None, [shared, *notes])), True
    return want.body


def project(out: Projection) -> None:
    guidance = out.setup.guidance
    if guidance:
        out.want(AGENTS, "block").body = guidance
    forms = {harness: surface.guidance for harness, surface in out.surfaces.items()}
    is_read = guidance is not None or any(form.override for form in forms.values())
    own = _own_text(out.root, AGENTS).strip() if is_read else ""
    shared = "\n\n".join(filter(None, [own, guidance]))
    for harness, form in forms.items():
        if guidance is not None and shared and not _has_it_all(out.root, form, shared):
            _bridge(out, form)
        is_hidden = form.fallback and not places.are_one(out.root, form.fallback, AGENTS)
        if is_hidden and guidance and not own and _own_text(out.root, form.fallback).strip():
            out.note(harness, f"It reads {AGENTS} in place of {form.fallback}.")
        text = _override(out, harness, form.override, shared) if form.override else shared
        if form.limit_bytes and len(places.Content(text).raw()) > form.limit_bytes:
            out.note(harness, f"It reads only the first {form.limit_bytes:,} bytes of guidance.")
