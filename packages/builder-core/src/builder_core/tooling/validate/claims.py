"""The README's support table says what the result files say."""

from __future__ import annotations

from collections.abc import Iterator

from builder_core.basics.errors import BuilderError
from builder_core.tooling.evals import support
from builder_core.tooling.validate.finding import Finding
from builder_core.tooling.validate.tree import Tree


def check(tree: Tree) -> Iterator[Finding]:
    try:
        if support.differs(tree.root):
            cause = "The support table differs from the result files."
            yield Finding(support.README, cause, "Run `builder dev generate`.")
    except BuilderError as error:
        yield Finding(support.README, error.cause.replace(f"{tree.root}/", ""), error.fix)
