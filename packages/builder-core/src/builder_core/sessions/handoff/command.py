"""`builder handoff`: choose the session, and print its brief."""

from __future__ import annotations

import argparse
import os

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.presence import sessions as presence
from builder_core.record.line import Line
from builder_core.sessions import catalog
from builder_core.sessions.handoff import view
from builder_core.sessions.handoff.brief import build
from builder_core.system import paths


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "session", nargs="?", metavar="SESSION", help="an id or its start; default: the latest here"
    )
    output.add_json(parser)


def _latest() -> catalog.Session:
    """The agent that asks has the newest session of all, so its own does not count."""
    own, line = presence.own(), Line(os.getcwd())
    known = catalog.sessions(repository=line.repository)
    earlier = [s for s in known if (s.harness, s.log.id) != own and s.summary.title]
    repo = line.found
    if repo and repo.git_folder != repo.common_folder:  # the other worktrees hold other work
        here = [s for s in earlier if paths.is_within(s.summary.cwd or "/", repo.root)]
        earlier = here or earlier
    if earlier:
        return earlier[0]
    raise BuilderError(
        "This repository has no earlier agent session.",
        "`builder sessions list` shows the others. Give one of their ids.",
    )


def run(options: argparse.Namespace) -> int:
    brief = build(catalog.find(options.session) if options.session else _latest())
    output.report(options, brief, view.text(brief))
    return 0
