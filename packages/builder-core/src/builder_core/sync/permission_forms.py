"""Read the permission entries in a harness's own files, in builder's words."""

from __future__ import annotations

import ast
import itertools
import os
import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from builder_core.guards.permissions import EFFECTS, Limit
from builder_core.harness.surface import Permissions
from builder_core.sync import places
from builder_core.system import files
from builder_core.text import jsonc

#: What a file that does not parse, or has another shape, can raise.
UNREADABLE = (ValueError, TypeError, AttributeError, SyntaxError, RecursionError)
DECISIONS = {"deny": "forbidden", "ask": "prompt", "allow": "allow"}
_MAX_CHOICES = 200


class Native(NamedTuple):
    #: Its kind is empty where builder.json has none. Its effect can also be "allow", or empty.
    limit: Limit
    #: As the file spells it.
    text: str
    #: The keys and the index down to it, in a JSON file.
    place: tuple[str | int, ...] = ()
    #: The harness accepts it, and never applies it.
    is_idle: bool = False


def own_files(root: str, form: Permissions) -> list[str]:
    """The files in which a person keeps entries."""
    if form.shape != "prefixes":
        return [places.in_use(root, form.files)]
    folder, ours = os.path.split(form.files[0])
    names = (name for name in files.names(os.path.join(root, folder)) if name != ours)
    return [f"{folder}/{name}" for name in names if name.endswith(os.path.splitext(ours)[1])]


def _item(form: Permissions, effect: str, index: int, text: str) -> Native:
    tool, _, rest = text.strip().partition("(")
    kind, pattern = dict(form.tools + form.idle_tools).get(tool, ""), rest[:-1].strip()
    if kind == "commands" and form.names_programs:
        program, _, arguments = pattern.partition(":")
        pattern = f"{program} {arguments or '*'}"
    elif kind == "commands":
        pattern = re.sub(r"\s*:\*$", " *", pattern)
    is_whole = rest.endswith(")") and pattern.strip("* ")
    limit = Limit(effect, kind if is_whole else "", pattern)
    return Native(limit, text, (form.key, effect, index), tool in dict(form.idle_tools))


def _lists(form: Permissions, top: Any) -> Iterator[Native]:
    for key, items in top.items():
        if key in (*EFFECTS, "allow") and isinstance(items, list):
            yield from (_item(form, key, index, str(text)) for index, text in enumerate(items))
        else:
            yield Native(Limit("", "", ""), key)


def _table(form: Permissions, top: Any) -> Iterator[Native]:
    """In the file's order. An entry for each tool counts as one for each command."""
    for tool, rules in ({"*": top} if isinstance(top, str) else top).items():
        kind = "commands" if tool == "*" else dict(form.tools).get(tool, "")
        for pattern, effect in (rules if isinstance(rules, dict) else {"*": rules}).items():
            place = (form.key, tool, pattern) if isinstance(rules, dict) else ()
            yield Native(Limit(str(effect), kind, pattern), f"{tool} {pattern}", place)


def _prefixes(text: str) -> Iterator[Native]:
    """Starlark has Python's syntax. Nothing in it runs here."""
    effects = {decision: effect for effect, decision in DECISIONS.items()}
    for node in ast.parse(text).body:
        call = node.value if isinstance(node, ast.Expr) else None
        if not isinstance(call, ast.Call) or ast.unparse(call.func) != "prefix_rule":
            yield Native(Limit("", "", ""), f"line {node.lineno}")
            continue
        given = {word.arg: ast.literal_eval(word.value) for word in call.keywords}
        effect = effects.get(given.get("decision", "allow"), "")
        choices = [[w] if isinstance(w, str) else w for w in given.get("pattern", ())]
        for count, words in enumerate(itertools.product(*choices)):
            if count > _MAX_CHOICES:
                raise ValueError("too many choices")
            shown = shlex.join(words)
            kind = "commands" if words and "*" not in shown else ""
            yield Native(Limit(effect, kind, f"{shown} *"), shown)


def read(form: Permissions, text: str) -> list[Native]:
    """Raises one of UNREADABLE."""
    if form.shape == "prefixes":
        return list(_prefixes(text.lstrip("\ufeff")))
    return list(
        (_lists if form.shape == "lists" else _table)(form, jsonc.loads(text).get(form.key, {}))
    )


def can_overlap(one: Limit, other: Limit) -> bool:
    """False only if the words before their first wildcards show that no command fits both."""
    first, second = (re.split(r" \*$|[*?]", limit.pattern)[0] for limit in (one, other))
    return one.kind == other.kind and (first.startswith(second) or second.startswith(first))
