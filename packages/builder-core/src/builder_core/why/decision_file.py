"""The text of one decision as a Markdown file. A record that a person wrote has the same reader."""

from __future__ import annotations

import hashlib
import json
import posixpath
import re
from typing import Any

from builder_core.config import DECISION_FILE
from builder_core.text import times
from builder_core.text.quoting import markdown, one_line
from builder_core.why import place
from builder_core.why.decision import Decision, Link, stored_links

_ID = re.compile(r"[0-9a-f]{24}")
_CONFLICT = re.compile(r"^(<{7}|>{7})( |$)", re.M)
_FRONT = re.compile(r"---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_KEY = re.compile(r"(\w[\w -]*):(?:\s+(.*))?")
_PAIR = re.compile(r"""["']?(\w+)["']?:\s*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^,}]*)""")
#: A block of code, in which `#` starts a comment, or a heading in either form of Markdown.
_TITLE = re.compile(r"^(?:```(?s:.*?)^```|#+[^\S\n]+(\S.*)|(\S.*)\n=+[ \t]*$)", re.M)
_DATE = re.compile(r"^[-*#\t ]*date[*:]*\s+(\d{4}-\d\d-\d\d)", re.I | re.M)
_ESCAPE = re.compile(r"\\([\\`*_\[\]<>#|])|(`[^`]*`)")
_STATUS = re.compile(r"^[-*#\t ]*status[*:]*\s+[*_]*(\w+)", re.I | re.M)
_ENDED = ("superseded", "superceded", "deprecated", "rejected", "withdrawn")
_LISTS = ("links", "about")


def name(decision: Decision) -> str:
    """Two branches never make the same name, so their files merge with no conflict."""
    words = "-".join(re.findall(r"[a-z0-9]+", decision.what.lower())[:6])[:48].rstrip("-")
    parts = (times.to_rfc3339(decision.at)[:10], words, decision.id[:6])
    return "-".join(filter(None, parts)) + DECISION_FILE


def own_id(file: str) -> str:
    return hashlib.sha256(file.encode("utf-8", "replace")).hexdigest()[:24]


def _value(value: object) -> str:
    """JSON on one line, which is YAML too."""
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)


def render(decision: Decision) -> str:
    """The session stays out: it is of use only on the machine that has its log."""
    fields = {
        "id": decision.id,
        "date": times.to_rfc3339(decision.at),
        "by": decision.by,
        "goal": decision.goal,
        "supersedes": decision.supersedes,
    }
    lines = [f"{key}: {_value(value)}" for key, value in fields.items() if value]
    if decision.links:
        lines += ["links:", *(f"  - {_value(link)}" for link in stored_links(decision.links))]
    body = ["", f"# {markdown(decision.what)}", "", markdown(decision.why), ""]
    return "\n".join(["---", *lines, "---", *body])


def _scalar(text: str) -> str:
    text = text.strip()
    if text.startswith('"'):
        try:
            return str(json.JSONDecoder().raw_decode(text)[0])
        except ValueError:
            raise ValueError("has a quote in its front matter that does not end") from None
    if len(text) > 1 and text[0] == text[-1] == "'":
        return text[1:-1].replace("''", "'")
    return text.partition(" #")[0].rstrip()


def _fields(front: str) -> dict[str, list[str]]:
    """The lines of each key's value. A line that starts with a dash starts a new item."""
    fields: dict[str, list[str]] = {}
    items = None
    for line in front.split("\n"):
        text = line.strip()
        if not text or text.startswith("#"):
            continue
        if key := _KEY.fullmatch(line.rstrip()):
            items = fields.setdefault(key[1].strip().lower(), [])
            items += [key[2]] if key[2] and key[2].strip("|>-") else []
        elif items is None or line[0] not in " \t-":
            raise ValueError("has a line in its front matter that is not `key: value`")
        elif text.startswith("-") or not items:
            items.append(text.removeprefix("-").strip())
        else:
            items[-1] += ("," if _KEY.fullmatch(text) else "") + f" {text}"
    return fields


def _link(item: str) -> Link:
    """A mapping as `render` writes it, or PATH[:LINE]."""
    fields: dict[str, Any] = {}
    if item.startswith("{") or _KEY.fullmatch(item):
        fields = {key.lower(): _scalar(value) for key, value in _PAIR.findall(item)}
    else:
        given, number = place.split(_scalar(item), lambda _: False)
        fields = {"path": given.replace("\\", "/"), "line": str(number or "")}
    path = posixpath.normpath(fields.get("path") or "/")
    if path.startswith("/") or path.partition("/")[0] == ".." or "\0" in path:
        raise ValueError("has a link that is not a path inside the repository")
    line = fields.get("line", "")
    # These go to git as arguments.
    ids = {k: v for k in ("commit", "blob") if (v := fields.get(k, "")).isalnum()}
    return Link(
        path,
        int(line) or None if line.isdecimal() and len(line) < 10 else None,
        fields.get("anchor", ""),
        ids.get("commit", ""),
        fields.get("inferred", "").lower() == "true",
        ids.get("blob", ""),
    )


def _links(items: list[str]) -> tuple[Link, ...]:
    if len(items) == 1 and not (items[0].startswith("{") or _KEY.fullmatch(items[0])):
        listed = re.sub(r"""\s+#[^"']*$""", "", items[0])
        listed = listed[1:-1] if listed.startswith("[") and listed.endswith("]") else listed
        items = re.findall(r"""\{[^}]*\}|"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^,\s][^,]*""", listed)
    return tuple(_link(item) for item in items if "://" not in item)


def _plain(text: str) -> str:
    return _ESCAPE.sub(lambda found: found[1] or found[2], text).strip()


def parse(text: str, file: str) -> Decision:
    """A ValueError ends the sentence that starts with the file's name."""
    if "\0" in text:
        raise ValueError("is not UTF-8 text")
    if _CONFLICT.search(text):
        raise ValueError("has a merge conflict")
    body, fields = text.lstrip(), {}
    if body.startswith("---"):
        front = _FRONT.match(body)
        if not front:
            raise ValueError("has front matter with no `---` line at its end")
        body, fields = body[front.end() :], _fields(front[1])

    def field(key: str) -> str:
        return _scalar(fields[key][0]) if fields.get(key) else ""

    titles = (found for found in _TITLE.finditer(body) if found.lastindex)
    title = None if field("title") else next(titles, None)
    what = _plain(title[1] or title[2]) if title else field("title")
    if not what:
        raise ValueError("has no title, which is a line that starts with `# `")
    id, earlier = field("id").lower(), field("supersedes").lower()
    date = field("date") or next(iter(_DATE.findall(body)), "")
    is_ours = bool(_ID.fullmatch(id))
    status = _STATUS.search(f"status {field('status') or '-'}\n{'' if is_ours else body}")
    # A record that has ended is still found by its words, but it is about no code.
    has_ended = status and status[1].lower() in _ENDED
    return Decision(
        id if is_ours else own_id(file),
        what,
        _plain(body[title.end() :] if title else body),
        times.from_rfc3339(date if len(date) > 10 else f"{date}T12:00:00Z") or 0.0,
        earlier if _ID.fullmatch(earlier) else "",
        goal=one_line(field("goal"), 10_000),
        links=() if has_ended else sum((_links(fields.get(key, [])) for key in _LISTS), ()),
        by="agent" if field("by").lower() == "agent" else "person",
        file=file,
    )
