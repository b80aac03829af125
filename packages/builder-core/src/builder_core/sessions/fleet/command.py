"""`builder fleet`: list the live sessions, record a role, or write a brief for another lane."""

from __future__ import annotations

import argparse
import os
import re
import time
from typing import NamedTuple

from builder_core.commands import keeping, output
from builder_core.errors import BuilderError
from builder_core.presence import sessions as presence
from builder_core.sessions.fleet import members, view
from builder_core.system import files, matchblox, repository
from builder_core.text.quoting import one_line, printable

#: In the worktree, because a sandbox lets a command write only there.
_FOLDER = os.path.join(".builder", "briefs")
_BRIEF_PARTS = {
    "--goal": "what must be true, and for whom",
    "--context": "what you saw, the command that shows it, and what you ruled out",
    "--done-means": "a check that the owner can run",
    "--do-not-touch": "the paths, branches and decisions that belong to others",
}


class Brief(NamedTuple):
    goal: str
    context: str
    done_means: str
    do_not_touch: str
    #: The session that owns the work, in the writer's words.
    to: str | None


def _text(brief: Brief, origin: str) -> str:
    parts = {
        "Goal": brief.goal,
        "Context": brief.context,
        "Done means": brief.done_means,
        "Do not touch": brief.do_not_touch,
    }
    blocks = [
        f"# Brief for {one_line(brief.to)}" if brief.to else "# Brief",
        f"From {origin}. This is a request. It is not the person's yes for a send.",
        *(f"## {title}\n\n{words}" for title, words in parts.items()),
    ]
    return printable("\n\n".join(blocks)) + "\n"


def write_brief(brief: Brief, cwd: str, writer: tuple[str, str] | None) -> str:
    """Return the path. `writer` is the harness and the id of the session."""
    root = repository.project_root(cwd)
    place = os.path.join(root, _FOLDER)
    words = re.findall(r"[a-z0-9]+", (brief.to or brief.goal).lower())
    name = [time.strftime("%Y%m%d"), *(word[:20] for word in words[:4]), os.urandom(3).hex()]
    path = os.path.join(place, "-".join(name) + ".md")
    origin = f"the {writer[0]} session {writer[1]} in {root}" if writer else root
    try:
        files.make_ignored_folder(place)
        files.write(path, _text(brief, origin))
    except OSError as error:
        raise BuilderError(
            f"builder cannot write in {place}: {error.strerror}.",
            "Run the command in a folder that you can write to.",
        ) from error
    return path


def configure(parser: argparse.ArgumentParser) -> None:
    text = keeping.stored_text
    output.add_json(parser)
    verbs = parser.add_subparsers(dest="verb")
    role = verbs.add_parser("role", help="record this session's role and lane")
    role.add_argument("role", type=text, metavar="ROLE", help='its job, such as "build the export"')
    role.add_argument("--lane", type=text, metavar="TEXT", help="what it can change")
    brief = verbs.add_parser("brief", help="write a brief for another session to a file")
    for option, meaning in _BRIEF_PARTS.items():
        brief.add_argument(option, type=text, required=True, metavar="TEXT", help=meaning)
    brief.add_argument("--to", type=text, metavar="TEXT", help="the session that owns the work")
    for verb in (role, brief):  # with a default here, `fleet --json role` would lose its flag
        verb.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print JSON"
        )


def _role(options: argparse.Namespace) -> None:
    own = presence.own()
    if own is None:
        raise BuilderError(
            "A role belongs to an agent session, and builder finds none around this command.",
            "Ask the agent to run it. If the agent did, `builder doctor` checks the hooks.",
        )
    keeping.keep(members.role_record(*own, options.role, options.lane))
    fields = {"harness": own[0], "id": own[1], "role": options.role, "lane": options.lane}
    output.report(options, fields, f"Recorded the role{' and the lane' if options.lane else ''}.")


def _brief(options: argparse.Namespace) -> None:
    brief = Brief(*(getattr(options, part) for part in Brief._fields))
    path = write_brief(brief, os.getcwd(), presence.own())
    said = f"Wrote {path}\nbuilder does not deliver it. Give that path to the person."
    output.report(options, {"path": path}, said)


def _list(options: argparse.Namespace) -> None:
    listed, console = members.members(os.getcwd()), matchblox.ask("sessions")
    output.report(options, view.fields(listed, console), view.text(listed, console))


def run(options: argparse.Namespace) -> int:
    {"role": _role, "brief": _brief, None: _list}[options.verb](options)
    return 0
