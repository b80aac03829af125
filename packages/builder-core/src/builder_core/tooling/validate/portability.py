"""A skill names actions, and never a harness's tools. The mapping files are the list of both."""

from __future__ import annotations

import re
from collections.abc import Iterator

from builder_core.tooling.validate.finding import Finding
from builder_core.tooling.validate.tree import Tree

_MAPPINGS = r"packages/[^/]+/src/[^/]+/mapping\.md"
_OWN_FILES = r"skills/(?!builder/harnesses/).+"
_LABEL = re.compile(r"^[ \t]*[-*][ \t]+([^:\n]+):", re.M)
_TOOL = re.compile(r"[A-Za-z]\w*")
_SLASH_COMMAND = re.compile(r"(?<![^\s`(\"'*|])/[a-z][\w:-]*(?<!:)(?![\w/-]|[.:]\w)")
_SYSTEM_FOLDERS = ("/bin", "/dev", "/etc", "/home", "/opt", "/proc", "/tmp", "/usr", "/var")
_NO_ENGLISH_WORD = re.compile(r"_|[a-z][A-Z]")
_THE_TOOL = re.compile(r"\bthe\s+[*_`\"]*(\w+?)[*_`\"]*\s+tool\b", re.I)


def _action(phrase: str) -> str:
    return " ".join(phrase.casefold().split()).rstrip(".:,")


def _named(tree: Tree, name: str, tools: set[str]) -> Iterator[tuple[int, str]]:
    """The line and the name of each tool or slash command in one file."""
    text, folded = tree.text(name), {tool.casefold() for tool in tools}
    for line, span in tree.page(name).spans if name.endswith(".md") else ():
        if (called := span.partition("(")[0].strip()) in tools:
            yield line, called
    for found in _THE_TOOL.finditer(text):
        if found[1].casefold() in folded:
            yield text.count("\n", 0, found.start(1)) + 1, found[1]
    for line, row in enumerate(text.split("\n"), 1):
        yield from (
            (line, w) for w in _TOOL.findall(row) if w in tools and _NO_ENGLISH_WORD.search(w)
        )
        yield from ((line, w) for w in _SLASH_COMMAND.findall(row) if w not in _SYSTEM_FOLDERS)


def _check_tools(tree: Tree, mappings: list[str]) -> Iterator[Finding]:
    spans = (span.text for name in mappings for span in tree.page(name).spans)
    tools = set(filter(_TOOL.fullmatch, spans)) - {"builder"}
    for name in tree.matching(_OWN_FILES):
        for line, word in sorted(_named(tree, name, tools)):
            yield Finding(
                f"{name}:{line}",
                f"`{word}` is a harness's {'slash command' if word[0] == '/' else 'tool'}.",
                "Name the action in bold. Each mapping file says how its harness does it.",
            )


def _check_actions(tree: Tree, mappings: list[str]) -> Iterator[Finding]:
    labels = {name: set(map(_action, _LABEL.findall(tree.text(name)))) for name in mappings}
    for name in tree.matching(r"skills/[^/]+/SKILL\.md"):
        for line, phrase in tree.page(name).bold:
            if lacking := [m for m in mappings if _action(phrase) not in labels[m]]:
                yield Finding(
                    f"{name}:{line}",
                    f"The action **{phrase}** has no label in {', '.join(lacking)}.",
                    f"Add `- {phrase}: HOW` there. If it is no action, remove the bold.",
                )


def check(tree: Tree) -> Iterator[Finding]:
    mappings = tree.matching(_MAPPINGS)
    yield from _check_tools(tree, mappings)
    yield from _check_actions(tree, mappings)
