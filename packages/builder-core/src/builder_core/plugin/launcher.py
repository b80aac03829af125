"""Generate bin/builder: the launcher, then each harness's answers for when Python cannot run."""

from __future__ import annotations

from pathlib import Path

from builder_core.harness import registry
from builder_core.harness.events import Event, Verdict
from builder_core.soul import text
from builder_core.text import payload
from builder_core.text.quoting import shell_word


def _printf(answer: str) -> str:
    """A command that prints the answer, with a variable in place of each @name@."""
    pieces = answer.replace("\n", "\\n").split("@")
    words = (
        f'"${piece}"' if i % 2 else shell_word(piece) for i, piece in enumerate(pieces) if piece
    )
    # Each text is stored with JSON's escapes. %b turns those back into plain text.
    return f"printf '%{'s' if answer.startswith('{') else 'b'}\\n' {''.join(words)}"


def _project() -> str:
    """A shell word for the session's first folder."""
    word = "."
    for surface in registry.every(registry.surface).values():
        if surface.hooks.folder_variable:
            word = f"${{{surface.hooks.folder_variable}:-{word}}}"
    return word


def for_javascript() -> str:
    return Path(__file__).with_suffix(".js").read_text("utf-8")


def generate() -> str:
    lines = [
        "# shellcheck disable=SC2016  # a backtick in the soul is text",
        f"soul={shell_word(payload.dumps(text.soul())[1:-1])}",
        f"rules={shell_word(payload.dumps(text.subagent_rules())[1:-1])}",
        'case "$harness $event" in',
    ]
    starts = {
        "session-start": Verdict(context="@soul@\n\n@warning@", notice="@warning@"),
        "subagent-start": Verdict(context="@rules@"),
    }
    for adapter in registry.adapters():
        answers = {kind: adapter.render(Event(kind), verdict) for kind, verdict in starts.items()}
        answers["held"] = adapter.render(Event("pre-tool"), Verdict(deny="@held@"))
        answers["*"] = adapter.render(Event("pre-tool"), Verdict())
        for kind, answer in answers.items():
            if answer:
                lines.append(f"  {adapter.NAME}\\ {kind}) {_printf(answer)} ;;")
    lines += [
        f"  *\\ session-start) {_printf(starts['session-start'].context)} ;;",
        "esac",
        "exit 0",
    ]
    script = Path(__file__).with_suffix(".sh").read_text("utf-8")
    return script.replace("@project@", _project()) + "\n".join(lines) + "\n"
