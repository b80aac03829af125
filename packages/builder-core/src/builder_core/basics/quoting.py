"""Text made safe for a shell or for one line of output."""


def shell_word(text: str) -> str:
    """One quoted shell word. shlex.quote does this too, but it imports re, which is slow."""
    return "'" + text.replace("'", "'\\''") + "'"


def one_line(text: str, limit: int = 300) -> str:
    """The text on one line, with no control characters, and cut at the limit."""
    shown = "".join(c if c.isprintable() else " " for c in text[: limit * 4])
    line = " ".join(shown.split())
    return line if len(line) <= limit and len(text) <= limit * 4 else line[: limit - 3] + "..."
