"""The `key: value` lines at the top of a Markdown file.

Harnesses accept more than YAML there, such as `globs: *.ts`, so a YAML library would refuse files
that work.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence

_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.S | re.M)
_KEY = re.compile(r"""^["']?(\w[\w-]*)["']?[ \t]*:(.*(?:\n(?:[ \t#-].*)?$)*)""", re.M)
_QUOTED = r"""(?<!\\)"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'"""
#: A comma in braces or brackets belongs to its pattern.
_ITEM = re.compile(_QUOTED + r"|(?=\S)(?:\{[^{}\n]*\}|\([^()\n]*\)|[^,\n])+")
_NOT_IN_YAML = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_COMMENT = re.compile(rf"({_QUOTED})|(?:^|[ \t])#.*", re.M)


def split(text: str) -> tuple[dict[str, str], str]:
    """The text after each key's colon, as it is written, and the body."""
    found = _FRONT.match(text)
    if found is None and re.match(r"\s*---[ \t]*\n[\w-]+:", text):
        raise ValueError("its front matter has no `---` line at its end")
    fields = {key: raw.rstrip() for key, raw in _KEY.findall(found[1])} if found else {}
    start = found.end() if found and (fields or not found[1].strip()) else 0
    return fields, text[start:].strip("\n")


def scalar(raw: str) -> str:
    """A value as one line."""
    text = " ".join(
        map(str.strip, re.sub(r"\A\s*[|>][-+\d]*[ \t]*\n", "", raw).split("\n"))
    ).strip()
    found = re.fullmatch(rf"({_QUOTED})(\s+#.*)?", text)
    if found is None:
        return text
    if text[0] == "'":
        return found[1][1:-1].replace("''", "'")
    try:
        return str(json.loads(found[1], strict=False)).encode().decode()
    except ValueError:  # an escape that JSON lacks, or half of a character
        return found[1][1:-1]


def items(raw: str) -> list[str]:
    """A list in either form of YAML, or one text with commas."""
    text = _COMMENT.sub(lambda found: found[1] or "", raw).strip()
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    elif text.startswith("- "):
        return [scalar(line.strip()[1:]) for line in text.split("\n") if line.strip()]
    elif re.fullmatch(_QUOTED, text):
        return [item.strip() for item in _ITEM.findall(scalar(text))]
    return [scalar(item) for item in _ITEM.findall(text)]


def written(value: str | Sequence[str]) -> str:
    """The text after a key's colon, in the form that Prettier leaves alone."""
    if not isinstance(value, str):
        return "".join(f"\n  -{written(item)}" for item in value)
    if '"' in value and "\\" not in value and value.isprintable():
        return " '" + value.replace("'", "''") + "'"
    text = json.dumps(value, ensure_ascii=False)
    return " " + _NOT_IN_YAML.sub(lambda found: json.dumps(found[0])[1:-1], text)


def joined(fields: Mapping[str, str], body: str) -> str:
    lines = "".join(
        f"{key}:{raw if raw[:1].isspace() else ' ' + raw}\n" for key, raw in fields.items()
    )
    return "\n".join(filter(None, [lines and f"---\n{lines}---\n", body and f"{body}\n"]))
