"""`builder fleet`"""

from __future__ import annotations

import argparse
import os

from builder_core.basics import matchblox
from builder_core.basics.errors import BuilderError
from builder_core.commands import keeping, output
from builder_core.habits.sessions import fleet, fleet_brief, fleet_view, presence

_BRIEF_PARTS = {
    "--goal": "what must be true, and for whom",
    "--context": "what you saw, the command that shows it, and what you ruled out",
    "--done-means": "a check that the owner can run",
    "--do-not-touch": "the paths, branches and decisions that belong to others",
}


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
    keeping.keep(fleet.role_record(*own, options.role, options.lane))
    fields = {"harness": own[0], "id": own[1], "role": options.role, "lane": options.lane}
    output.report(options, fields, f"Recorded the role{' and the lane' if options.lane else ''}.")


def _brief(options: argparse.Namespace) -> None:
    brief = fleet_brief.Brief(*(getattr(options, part) for part in fleet_brief.Brief._fields))
    path = fleet_brief.write(brief, os.getcwd(), presence.own())
    said = f"Wrote {path}\nbuilder does not deliver it. Give that path to the person."
    output.report(options, {"path": path}, said)


def _list(options: argparse.Namespace) -> None:
    members, console = fleet.members(os.getcwd()), matchblox.ask("sessions")
    output.report(options, fleet_view.fields(members, console), fleet_view.text(members, console))


def run(options: argparse.Namespace) -> int:
    {"role": _role, "brief": _brief, None: _list}[options.verb](options)
    return 0
