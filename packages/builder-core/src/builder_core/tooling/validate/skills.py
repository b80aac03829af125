"""The shape of each skill, by the Agent Skills standard."""

from __future__ import annotations

from collections.abc import Iterator

import yaml
from pydantic import Field, ValidationError

from builder_core.tooling.plugin.spec import Model
from builder_core.tooling.validate.finding import Finding
from builder_core.tooling.validate.markdown import FRONTMATTER
from builder_core.tooling.validate.tree import Tree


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
