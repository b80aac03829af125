"""Read `expect.md`: a list of bullets. The checks of a mechanical bullet are nested below it."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from builder_core.errors import BuilderError
from builder_core.system import files

#: These take a pattern, and look for it in one kind of evidence.
SEARCHES = ("changed", "pushed", "called", "ran", "said", "recorded")
SHELL = "sh"
_CHECK = re.compile(rf"(not\s+)?({'|'.join((*SEARCHES, SHELL))})\s*:\s*(\S.*)", re.I)
_LISTS = ("bullet_list", "ordered_list")
_FIX = (
    "Below a bullet, nest one code span for each check: `KIND: TEXT` or `not KIND: TEXT`. "
    f"The kinds are {', '.join(SEARCHES)} and {SHELL}."
)


class Check(NamedTuple):
    kind: str
    argument: str
    negated: bool


class Bullet(NamedTuple):
    text: str
    #: With none, an agent grader marks the bullet.
    checks: list[Check]


def _place(path: Path, node: SyntaxTreeNode) -> str:
    return f"{path}:{(node.map or (0,))[0] + 1}"


def _check(path: Path, item: SyntaxTreeNode) -> Check:
    leaves = [node for node in item.walk() if not node.children]
    is_span = [node.type for node in leaves] == ["code_inline"]
    found = _CHECK.fullmatch(leaves[0].content.strip()) if is_span else None
    if not found:
        raise BuilderError(f"{_place(path, item)}: This is not a check.", _FIX)
    check = Check(found[2].lower(), found[3], bool(found[1]))
    if check.kind != SHELL:
        try:
            re.compile(check.argument)
        except re.error as error:
            cause = f"{_place(path, item)}: The pattern is not valid: {error}."
            raise BuilderError(cause, "Write a Python regular expression.") from error
    return check


def _bullet(path: Path, item: SyntaxTreeNode) -> Bullet:
    kinds = [node.type for node in item.children]
    if kinds[:1] != ["paragraph"] or any(kind not in _LISTS for kind in kinds[1:]):
        raise BuilderError(f"{_place(path, item)}: A bullet is one paragraph of text.", _FIX)
    (words,), *nested = (node.children for node in item.children)
    # Without this, a check with the wrong indent would go to the agent grader.
    if any(n.type == "code_inline" and _CHECK.fullmatch(n.content) for n in words.children):
        raise BuilderError(f"{_place(path, item)}: This check is not nested.", _FIX)
    checks = [_check(path, inner) for items in nested for inner in items]
    return Bullet(" ".join(words.content.split()), checks)


def read(path: Path) -> list[Bullet]:
    page = SyntaxTreeNode(MarkdownIt().parse(files.read(str(path))))
    lists = (node for node in page.children if node.type in _LISTS)
    bullets = [_bullet(path, item) for node in lists for item in node.children]
    if not bullets:
        raise BuilderError(f"{path} has no bullet.", "List what a good agent does.")
    if len({bullet.text for bullet in bullets}) < len(bullets):
        raise BuilderError(f"{path} has the same bullet twice.", "Remove or reword one.")
    return bullets
