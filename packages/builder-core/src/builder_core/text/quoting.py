"""Text made safe for a shell or for one line of output."""


def shell_word(text: str) -> str:
    """One quoted shell word. shlex.quote does this too, but it imports re, which is slow."""
    return "'" + text.replace("'", "'\\''") + "'"


def one_line(text: str, limit: int = 300) -> str:
    """The text on one line, with no control characters, and cut at the limit."""
    line = " ".join(text[: limit * 4].split())
    if not line.isprintable():
        line = " ".join(printable(line).split())
    return line if len(line) <= limit and len(text) <= limit * 4 else line[: limit - 3] + "..."


def printable(text: str) -> str:
    """The text with its lines, and with no other control character."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def inert(text: str) -> str:
    """The text with its layout, and with a space for each character that a terminal obeys."""
    controls = (*range(9), *range(11, 32), *range(0x7F, 0xA0))
    reordering = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
    obeyed = dict.fromkeys(controls + reordering, " ")
    return "\r\n".join(part.translate(obeyed) for part in text.split("\r\n"))


def markdown(text: str) -> str:
    """One line that stays text in Markdown. A `code span` in it is kept as one."""
    pieces = one_line(text, len(text) + 3).split("`")
    if len(pieces) % 2 == 0 or "" in pieces[1:-1]:  # the backticks do not pair up
        pieces = ["`".join(pieces)]
    pieces[::2] = ["".join("\\" + c if c in "\\`*_[]<>#|" else c for c in p) for p in pieces[::2]]
    return "`".join(pieces)


def quoted(text: object, limit: int = 200) -> str:
    """Stored text as one line in quotes, cut near a limit in bytes."""
    line = one_line(str(text), limit)
    cut = line.encode("utf-8", "replace")[: limit + 40].decode("utf-8", "ignore")
    return (
        '"' + (cut if cut == line else cut + "...").replace("\\", "\\\\").replace('"', '\\"') + '"'
    )
