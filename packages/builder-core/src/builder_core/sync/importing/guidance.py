"""The file that holds the repository's guidance now."""

from __future__ import annotations

from builder_core.errors import BuilderError
from builder_core.sync import places, plan, sources
from builder_core.sync.importing.found import Proposal, left
from builder_core.sync.parts import guidance
from builder_core.sync.sources import AGENTS
from builder_core.sync.spec import Spec


def _repeats(text: str, first: str) -> bool:
    """It has most of those lines, but not all."""
    lines = {line for line in map(str.strip, first.split("\n")) if line}
    return first not in text and len(lines & {*map(str.strip, text.split("\n"))}) > len(lines) / 2


def collect(root: str) -> Proposal:
    forms = [surface.guidance for surface in sources.all_surfaces().values()]
    bridges = {file: line for form in forms for file, line in guidance.bridges(form).items()}
    copies = {name for name, record in plan.records(root).items() if record.kind == "file"}
    texts, notes, seen = {}, [], set(copies)
    for file in dict.fromkeys([AGENTS, *bridges, *(one for form in forms for one in form.also)]):
        try:
            name = places.real_name(root, file)
            text = "" if name in seen else guidance.own_text(root, name).strip()
            seen.add(name)
            if text and text != bridges.get(file):
                sources.guidance(root, Spec(guidance=file))
                texts[file] = text
        except BuilderError as error:
            notes.append(left("the guidance", file, f"sync would stop: {error}".rstrip(".")))
    if not texts:
        return Proposal(None, notes)
    source, first = next(iter(texts.items()))
    for file, text in texts.items():
        if file in bridges and _repeats(text, first) and not guidance.includes(text, bridges[file]):
            why = f"{file} is a changed copy of it. Put {bridges[file]} there in place of the copy"
            return Proposal(None, [*notes, left("the guidance", source, why)])
    others = (file for file, text in texts.items() if text != first)
    why = f"{source} is the source. Move there what each harness must know"
    return Proposal(source, [*notes, *(left("the guidance", file, why) for file in others)])
