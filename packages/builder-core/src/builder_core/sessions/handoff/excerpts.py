"""A transcript's text, masked and within a budget."""

from __future__ import annotations

from builder_core.sessions.safe_text import plain, safe
from builder_core.text import masking
from builder_core.text.quoting import printable


def prose(text: str, limit: int) -> str:
    """Past the limit, the middle goes: a long message has its point at one end."""
    clean = printable(masking.mask_prose(plain(text))).strip()
    if len(clean) <= limit:
        return clean
    half = limit // 2
    return f"{clean[:half]}\n[{len(clean) - 2 * half:,} characters left out]\n{clean[-half:]}"


def start(text: str, limit: int) -> str:
    clean = printable(safe(text[: limit + 4000])).strip()
    return clean if len(clean) <= limit else clean[:limit] + "..."


def end(text: str, limit: int) -> str:
    clean = printable(safe(text[-limit - 4000 :])).strip()
    return clean if len(clean) <= limit else "..." + clean[-limit:]
