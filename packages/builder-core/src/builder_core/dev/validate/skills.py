"""Each skill follows the Agent Skills standard, and names actions in place of a harness's tools."""

from __future__ import annotations

import re
from collections.abc import Iterator

import yaml
from pydantic import Field, ValidationError

from builder_core.dev.validate.markdown import FRONTMATTER
from builder_core.dev.validate.tree import Finding, Tree
from builder_core.harness.manifests import Model


class Frontmatter(Model):
    name: str = Field(max_length=64, pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$")
    description: str = Field(max_length=1024, pattern=r"\S")
    license: str = ""
    compatibility: str = Field("", min_length=1, max_length=500)
    metadata: dict[str, str] = Field(default_factory=dict)
    allowed_tools: str = Field("", alias="allowed-tools")


_FIXES = {
    "name": "Give 1 to 64 lowercase letters and digits, with single hyphens between them.",
    "description": "Say when to use the skill, in 1 to 1024 characters.",
    "license": "Give text.",
    "compatibility": "Give text of 1 to 500 characters.",
    "metadata": "Map text to text. Put a number in quotes.",
    "allowed-tools": "Give one line of names, with spaces between them.",
}
_OTHER_KEY = f"Remove it. The standard has only: {', '.join(_FIXES)}."


def _check_file(name: str, text: str, folder: str) -> Iterator[Finding]:
    found = FRONTMATTER.match(text)
    try:
        node = yaml.compose(found[1] if found else "", yaml.SafeLoader)
        fields = yaml.safe_load(found[1] if found else "")
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        yield Finding(
            f"{name}:{mark.line + 2 if mark else 1}",
            "The frontmatter is not valid YAML.",
            "Indent with spaces, and put quotes around a value that holds a colon.",
        )
        return
    if not isinstance(fields, dict):
        fix = "Start it with `name:` and `description:` between two `---` lines."
        yield Finding(f"{name}:1", "The file has no frontmatter.", fix)
        return
    places: dict[str, str] = {}
    for key, _ in node.value:
        place = f"{name}:{key.start_mark.line + 2}"
        if key.value in places:
            yield Finding(place, f"`{key.value}` is there twice.", "Remove one.")
        places[key.value] = place
    try:
        Frontmatter.model_validate(fields)
    except ValidationError as invalid:
        for problem in invalid.errors():
            key = str(problem["loc"][0]) if problem["loc"] else "frontmatter"
            cause = f"`{key}`: {problem['msg']}."
            yield Finding(places.get(key, f"{name}:1"), cause, _FIXES.get(key, _OTHER_KEY))
    if fields.get("name", folder) != folder:
        place = places.get("name", f"{name}:1")
        yield Finding(place, "`name` differs from the folder.", f"Write `name: {folder}`.")


def check(tree: Tree) -> Iterator[Finding]:
    for folder in sorted({name.split("/")[1] for name in tree.matching("skills/.+/.+")}):
        name = f"skills/{folder}/SKILL.md"
        if tree.has(name):
            yield from _check_file(name, tree.text(name), folder)
        else:
            yield Finding(name, "The file is missing.", "Add it, or remove the folder.")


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


def check_portability(tree: Tree) -> Iterator[Finding]:
    mappings = tree.matching(_MAPPINGS)
    yield from _check_tools(tree, mappings)
    yield from _check_actions(tree, mappings)
