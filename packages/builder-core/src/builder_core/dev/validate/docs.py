"""What the docs say holds: each link has a target, and the support table matches the results."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from builder_core.dev.evals import support
from builder_core.dev.validate.tree import Finding, Tree
from builder_core.errors import BuilderError

_REMOTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")


def _target(source: str, path: str) -> str:
    if not path:
        return source
    base = "" if path.startswith("/") else os.path.dirname(source)
    return os.path.normpath(os.path.join(base, path.lstrip("/")))


def check_links(tree: Tree) -> Iterator[Finding]:
    for name in tree.prose():
        for line, link in tree.page(name).links:
            if _REMOTE.match(link):
                continue
            path, _, anchor = link.partition("#")
            target = _target(name, path.partition("?")[0])
            if not tree.has(target):
                yield Finding(
                    f"{name}:{line}",
                    f"The link `{link}` leads to no file in the repository.",
                    "Correct the path, or add the file.",
                )
            elif target.endswith(".md") and anchor.lower() not in {"", *tree.page(target).anchors}:
                yield Finding(
                    f"{name}:{line}",
                    f"The link `{link}` leads to no heading.",
                    f"Name a heading of {target}, in lowercase, with hyphens for spaces.",
                )


def check_claims(tree: Tree) -> Iterator[Finding]:
    try:
        if support.differs(tree.root):
            cause = "The support table differs from the result files."
            yield Finding(support.README, cause, "Run `builder dev generate`.")
    except BuilderError as error:
        yield Finding(support.README, error.cause.replace(f"{tree.root}/", ""), error.fix)
