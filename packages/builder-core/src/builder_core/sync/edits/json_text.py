"""Add, replace and remove one entry of a JSON or JSONC text, and keep each other byte.

`remove` undoes `add` exactly, in any order. So an entry goes directly after the last token in its
container, and it brings its own white space.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from builder_core.sync.edits.json_layout import Layout
from builder_core.text import jsonc
from builder_core.text.blocks import line_end

MAX_BYTES = 1_000_000
_MAX_DEPTH = 100


@dataclass
class Node:
    #: The member's name. None for an item of a list.
    key: str | None
    #: The end of the token before the entry, and whether that is a line comment.
    lead: int
    follows_comment: bool
    #: Where the entry starts, with its name, and where its value starts and ends.
    first: int
    start: int
    end: int
    bracket: str = ""
    children: list[Node] = field(default_factory=list)
    #: The place of the comma after it.
    comma: int | None = None
    #: In a container: the end of the last token before the closing bracket.
    tail: int = 0
    ends_in_comment: bool = False


@lru_cache(maxsize=4)
def parse(text: str) -> Node | None:
    """The top object. None if the text has no value. Raises ValueError with the cause."""
    try:
        value = jsonc.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not JSON ({error.msg})") from error
    except RecursionError as error:
        raise ValueError("its JSON is nested too deep") from error
    if not isinstance(value, dict):
        raise ValueError("it holds no JSON object")
    stack = [Node(None, 0, False, 0, 0, 0, "[")]
    named: Node | None = None
    lead, after_comment = 0, False
    for token in jsonc.TOKEN.finditer(text):
        word, parent = token[0], stack[-1]
        if word in ("}", "]"):
            parent.end, parent.tail, parent.ends_in_comment = token.end(), lead, after_comment
            stack.pop()
        elif word == ",":
            if not parent.children or len(stack) == 1:
                raise ValueError("a comma follows no value")
            parent.children[-1].comma = token.start()
        elif word != ":" and not word.startswith(("//", "/*")):
            node = named or Node(None, lead, after_comment, token.start(), 0, 0)
            if parent.bracket == "{" and not named:
                node.key, named = json.loads(word), node
            else:
                node.start, node.end, named = token.start(), token.end(), None
                parent.children.append(node)
                if word in ("{", "["):
                    node.bracket = word
                    stack.append(node)
        if len(stack) > _MAX_DEPTH:
            raise ValueError("its JSON is nested too deep")
        lead, after_comment = token.end(), word.startswith("//")
    return next(iter(stack[0].children), None)


def top(text: str) -> Node:
    if found := parse(text):
        return found
    raise ValueError("it holds no JSON object")


def value(text: str, node: Node) -> Any:
    return jsonc.loads(text[node.start : node.end])


def find(top: Node | None, path: tuple[str, ...]) -> Node | None:
    for key in path:
        found = [child for child in top.children if child.key == key] if top else []
        if len(found) > 1:
            raise ValueError(f'"{key}" is there twice')
        top = found[0] if found else None
    return top


def repeated(node: Node | None) -> list[str]:
    """The path of the first member that an object has twice."""
    seen = set()
    for child in node.children if node else []:
        inner = repeated(child)
        if inner or (child.key is not None and child.key in seen):
            return [child.key or "", *inner]
        seen.add(child.key)
    return []


def _line_before(text: str, place: int) -> str:
    return text[max(text.rfind("\n", 0, place), text.rfind("\r", 0, place)) + 1 : place]


def _indent(text: str, place: int) -> str:
    line = _line_before(text, place)
    return line[: len(line) - len(line.lstrip(" \t"))]


def _unit(text: str) -> str:
    found = re.search(r'^([ \t]+)"', text, re.M)
    return found[1] if found else "  "


def _layout(text: str) -> Layout:
    return Layout(_unit(text), "," if re.search(r",\s*}\s*\Z", text) else "")


def _written(text: str, new: object, indent: str | None, beside: str) -> str:
    """In the text's own style. With no indent, on one line."""
    if indent is None:
        return json.dumps(new, ensure_ascii=False)
    return _layout(text).written(new, indent, beside).replace("\n", line_end(text))


def _beside(text: str, node: Node) -> str:
    return _line_before(text, node.start) + ("" if node.comma is None else ",")


def laid_out(text: str, node: Node, is_open: bool = False) -> str | None:
    """The text with that container in Prettier's layout. None if it has none.

    A list of texts takes one line if it fits. Another takes one line, or with `is_open` several.
    """
    items = [text[child.first : child.end] for child in node.children]
    words = [token[0] for token in jsonc.TOKEN.finditer(text, node.start + 1, node.end - 1)]
    layout, indent = _layout(text), _indent(text, node.start)
    if node.bracket == "[" and all(word[0] in '",' for word in words):
        new = layout.listed(items, indent, _beside(text, node))
    elif not items or any(word[0] == "/" for word in words) or re.search("[\r\n]", "".join(items)):
        return None
    elif is_open:
        new = layout.lines(node.bracket + text[node.end - 1], items, indent)
    else:
        new = ("{ %s }" if node.bracket == "{" else "[%s]") % ", ".join(items)
    return text[: node.start] + new.replace("\n", line_end(text)) + text[node.end :]


def _own_indent(text: str, node: Node) -> str | None:
    """None if the entry shares its line with what is before it."""
    return None if _line_before(text, node.first).strip() else _indent(text, node.first)


def add(text: str, parent: Node, key: str | None, new: object) -> str:
    outer, last = _indent(text, parent.start), next(reversed(parent.children), None)
    indent = _own_indent(text, last) if last else None
    if indent is None and (last is None or parent.ends_in_comment):
        indent = outer + _unit(text)
    name = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
    entry = (" " if indent is None else line_end(text) + indent) + name
    comma = _layout(text).last_comma if last is None else "" if last.comma is None else ","
    entry += _written(text, new, indent, f"{indent}{name}{comma}") + comma
    head, tail = text[: parent.tail], text[parent.tail :]
    if last is None:
        return head + entry + line_end(text) + outer + tail
    if last.comma is not None:
        return head + entry + tail
    return head[: last.end] + "," + head[last.end :] + entry + tail


def replace(text: str, node: Node, new: object) -> str:
    written = _written(text, new, _own_indent(text, node), _beside(text, node))
    return text[: node.start] + written + text[node.end :]


def remove(text: str, parent: Node, node: Node) -> str:
    head, tail = text[: node.lead], text[node.end :]
    if node.comma is not None:
        tail = text[node.end : node.comma] + text[node.comma + 1 :]
    elif len(parent.children) > 1:
        comma = parent.children[-2].comma or 0
        head = head[:comma] + head[comma + 1 :]
    if len(parent.children) == 1:
        tail = tail.removeprefix(line_end(text) + _indent(text, parent.start))
    if node.follows_comment and not tail.startswith(("\r", "\n")):
        head += line_end(text)
    return head + tail


def put(text: str, path: tuple[str, ...], new: object, is_item: bool) -> str:
    """Add a member, or an item to the list at that path, with each container that it needs."""
    text = text if parse(text) else add_top(text)
    parent = top(text)
    while path and (child := find(parent, path[:1])):
        parent, path = child, path[1:]
    if parent.bracket != ("{" if path else "["):
        raise ValueError(f'"{parent.key}" cannot hold the entry that was there')
    new = [new] if is_item and path else new
    for key in reversed(path[1:]):
        new = {key: new}
    return add(text, parent, path[0] if path else None, new)


def add_top(text: str) -> str:
    """For a text with no value. The object goes first, where no comment can hide it."""
    start = len(text) - len(text.lstrip("\ufeff"))
    return text[:start] + "{}" + line_end(text) + text[start:]


def remove_top(text: str, top: Node) -> str:
    return text[: top.start] + text[top.end :].removeprefix(line_end(text))
