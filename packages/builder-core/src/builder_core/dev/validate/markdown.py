"""The parts of a Markdown file that the checks read, each with its line number."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

FRONTMATTER = re.compile(r"\A---[ \t]*\n(.*?)^---[ \t]*$", re.S | re.M)

_PARSER = MarkdownIt("commonmark").enable("table")
_HTML_COMMENT = re.compile(r"<!--.*?-->", re.S)
_HTML_ATTRIBUTE = re.compile(r"""\s(id|name|href|src)=["']([^"']+)["']""")


class Piece(NamedTuple):
    line: int
    text: str


@dataclass
class Page:
    spans: list[Piece] = field(default_factory=list)
    blocks: list[Piece] = field(default_factory=list)
    links: list[Piece] = field(default_factory=list)
    #: Bold phrases outside block quotes.
    bold: list[Piece] = field(default_factory=list)
    anchors: set[str] = field(default_factory=set)


def _plain(tokens: list[Token]) -> str:
    shown = (t for t in tokens if t.type in ("text", "code_inline", "softbreak"))
    return "".join(" " if t.type == "softbreak" else t.content for t in shown)


def _add_heading(page: Page, title: str) -> None:
    """GitHub's rule, which numbers each repeat of a heading."""
    anchor = base = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
    repeats = 0
    while anchor in page.anchors:
        repeats += 1
        anchor = f"{base}-{repeats}"
    page.anchors.add(anchor)


def _add_html(page: Page, html: str, line: int) -> None:
    for offset, row in enumerate(_blank(_HTML_COMMENT, html).split("\n")):
        for key, value in _HTML_ATTRIBUTE.findall(row):
            if key in ("id", "name"):
                page.anchors.add(value.lower())
            else:
                page.links.append(Piece(line + offset, unquote(value)))


def _add_inline(page: Page, inline: Token, line: int, quoted: bool) -> None:
    tokens, searched = inline.children or [], 0
    opened: list[tuple[int, int]] = []
    for index, token in enumerate(tokens):
        if token.type in ("softbreak", "hardbreak"):
            line += 1
        elif token.type == "code_inline":
            page.spans.append(Piece(line, token.content))
            # The parser turns a line break inside a span into a space. The source still has it.
            source = re.compile(rf"{token.markup}.+?{token.markup}", re.S)
            if found := source.search(inline.content, searched):
                line, searched = line + found[0].count("\n"), found.end()
        elif token.type in ("link_open", "image"):
            target = token.attrGet("href") or token.attrGet("src") or ""
            page.links.append(Piece(line, unquote(str(target))))
        elif token.type == "html_inline":
            _add_html(page, token.content, line)
            line += token.content.count("\n")
        elif token.type == "strong_open":
            opened.append((line, index))
        elif token.type == "strong_close" and not quoted:
            first_line, start = opened.pop()
            page.bold.append(Piece(first_line, _plain(tokens[start:index])))


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: "\n" * found[0].count("\n"), text)


def parse(text: str) -> Page:
    page, line, quotes = Page(), 1, 0
    tokens = _PARSER.parse(_blank(FRONTMATTER, text))
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else line
        if token.tag == "blockquote":
            quotes += token.nesting
        elif token.type in ("fence", "code_block"):
            page.blocks.append(Piece(line + (token.type == "fence"), token.content))
        elif token.type == "html_block":
            _add_html(page, token.content, line)
        elif token.type == "heading_open":
            _add_heading(page, _plain(tokens[index + 1].children or []))
        elif token.type == "inline":
            _add_inline(page, token, line, quotes > 0)
    return page
