"""Draw what the demo printed as a terminal window, in SVG. Only the colours are added."""

from __future__ import annotations

from html import escape

#: The demo starts a line with its speaker, in this many columns.
LABEL = 9
_COLOURS = {"person": "#79c0ff", "agent": "#b1bac4", "builder": "#7ee787", "report": "#f2cc60"}
_PLAIN = "#e6edf3"
#: In pixels. A column of the usual monospace fonts is a little over 0.6 of the font's size.
_FONT, _COLUMN, _ROW, _MARGIN = 13, 7.9, 17, 16


def draw(text: str) -> str:
    lines = text.splitlines()
    width = round(max(map(len, lines)) * _COLUMN) + 2 * _MARGIN
    height = len(lines) * _ROW + 2 * _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-size="{_FONT}"'
        ' font-family="Menlo, Consolas, DejaVu Sans Mono, monospace">',
        '<rect width="100%" height="100%" rx="8" fill="#0d1117"/>',
    ]
    colour = _PLAIN
    for row, line in enumerate(lines):
        label = line[:LABEL].rstrip(": ")
        if label:  # a line with none goes on from the line above
            colour = _COLOURS.get(label, _PLAIN)
        parts.append(
            f'<text x="{_MARGIN}" y="{_MARGIN + _FONT + row * _ROW}" fill="{colour}"'
            f' xml:space="preserve">{escape(line, quote=False)}</text>'
        )
    return "\n".join([*parts, "</svg>", ""])
