"""JSON with comments and trailing commas, read and edited so that other bytes stay."""

from __future__ import annotations

import json
import re
from typing import Any

from builder_core.errors import BuilderError

TOKEN = re.compile(
    r'//[^\r\n]*|/\*.*?\*/|"(?:[^"\\]|\\.)*"|[^\s\ufeff{}\[\]:,"/]+|[^\s\ufeff]', re.S
)


def _tokens(text: str) -> list[re.Match[str]]:
    return [token for token in TOKEN.finditer(text) if not token[0].startswith(("//", "/*"))]


def loads(text: str) -> Any:
    """The value of a document. An empty one is an empty object. Raises json.JSONDecodeError."""
    tokens = _tokens(text)
    plain, end = [], 0
    for token, after in zip(tokens, [*(token[0] for token in tokens[1:]), ""]):
        # The line ends stay, so that an error names the right line.
        plain.append("\n" * text.count("\n", end, token.start()) or " ")
        if token[0] != "," or after not in ("]", "}"):
            plain.append(token[0])
        end = token.end()
    return json.loads("".join(plain) or "{}")


def read(path: str) -> dict[str, Any]:
    """The object in a config file. A file that is not there is an empty object."""
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            value = loads(file.read())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except json.JSONDecodeError as error:
        raise BuilderError(
            f"{path}, line {error.lineno}, is not valid JSON: {error.msg}.",
            "Correct the file and save it as UTF-8, then try again.",
        ) from error
    if not isinstance(value, dict):
        raise BuilderError(f"{path} does not hold a JSON object.", "Put its content in { }.")
    return value


def _edges(tokens: list[re.Match[str]], key: str) -> list[int]:
    """The places of the brackets and commas of the array under a top-level key."""
    depth, inside, edges = 0, False, []
    for place, token in enumerate(tokens):
        if depth == 1 and token[0] == "[" and json.loads(tokens[place - 2][0]) == key:
            inside, edges = True, [place]
        elif inside and depth == 2 and token[0] in (",", "]"):
            edges.append(place)
            inside = token[0] == ","
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
    return edges


def with_item(text: str, key: str, item: str) -> str:
    """Add a last item to the array under a top-level key. The key can be absent."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _tokens(text):
        text += f"{newline if text else ''}{{{newline}}}{newline}"
    tokens, added = _tokens(text), json.dumps(item, ensure_ascii=False)
    if edges := _edges(tokens, key):
        last = tokens[edges[-1] - 1]
        added = {"[": added, ",": f"{added},"}.get(last[0], f",{added}")
    else:
        last = tokens[0]
        added = f"{newline}  {json.dumps(key)}: [{added}]{',' if len(tokens) > 2 else ''}"
    return text[: last.end()] + added + text[last.end() :]


def without_item(text: str, key: str, index: int) -> str:
    """Remove one item, and its comma, from the array under a top-level key."""
    tokens = _tokens(text)
    edges = _edges(tokens, key)
    before, after = tokens[edges[index]], tokens[edges[index + 1]]
    start, end = tokens[edges[index] + 1].start(), tokens[edges[index + 1] - 1].end()
    if after[0] == ",":
        text = text[: after.start()] + text[after.end() :]
    head, tail = text[:start], text[end:]
    if re.match(r"[ \t]*\r?\n", tail):  # the item had its own line
        head = re.sub(r"\r?\n[ \t]*\Z", "", head)
    text = head + tail
    if after[0] != "," and before[0] == ",":
        text = text[: before.start()] + text[before.end() :]
    return text
