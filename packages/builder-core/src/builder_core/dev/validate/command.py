"""`builder dev validate`"""

from __future__ import annotations

import argparse

from builder_core.commands import output
from builder_core.dev import checkout
from builder_core.dev.validate import calls, commits, docs, manifests, skills
from builder_core.dev.validate.tree import Tree
from builder_core.errors import BuilderError
from builder_core.guards.denylist import VARIABLE, DenyList
from builder_core.text.quoting import one_line


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--range", metavar="A..B", help="default: all of HEAD's history")
    parser.add_argument("--title", metavar="TEXT", help="a pull request's title")
    parser.add_argument(
        "--deny-list",
        metavar="FILE",
        help=f"default: {VARIABLE}, or deny-list.txt in builder's state folder",
    )
    output.add_json(parser)


def _findings(tree: Tree, options: argparse.Namespace, denied: DenyList) -> list[dict[str, str]]:
    messages = commits.messages(tree.root, options.range)
    if options.title is not None:
        messages.append(commits.Message("title", options.title))
    checks = {
        "skills": skills.check(tree),
        "links": docs.check_links(tree),
        "commands": calls.check(tree),
        "portability": skills.check_portability(tree),
        "manifests": manifests.check(tree),
        "support": docs.check_claims(tree),
        "commits": commits.check(tree.root, messages),
        "scrub": commits.check_scrub(tree, messages, denied),
    }
    # Any finding can quote a listed word. Mask first, because a cut could leave a part of one.
    return [
        {"check": check, **{k: one_line(denied.mask(v), 600) for k, v in finding._asdict().items()}}
        for check, found in checks.items()
        for finding in dict.fromkeys(found)
    ]


def run(options: argparse.Namespace) -> int:
    root = checkout.root()
    denied, no_scrub = commits.load_deny_list(root, options.deny_list)
    try:
        findings = _findings(Tree(root), options, denied)
    except BuilderError as error:
        cause = denied.mask(error.cause)
        raise BuilderError(cause, error.fix, wrong_call=error.exit_code == 2) from error
    except OSError as error:
        cause = denied.mask(f"{error.filename} cannot be read: {error.strerror}.")
        raise BuilderError(cause, "Make it readable, then try again.") from error
    if options.json:
        output.print_json({"findings": findings, "scrub": {"ran": bool(denied), "cause": no_scrub}})
    else:
        for finding in findings:
            print("{place}: {cause}\n  fix: {fix}".format(**finding))
        if no_scrub:
            print(f"The scrub did not run: {no_scrub}")
    return 1 if findings else 0
