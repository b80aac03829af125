"""`builder sync`"""

from __future__ import annotations

import argparse
import os

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.pack import upkeep
from builder_core.sync import plan, report, sources, transaction
from builder_core.sync.consumer import Consumer
from builder_core.system import locks, repository
from builder_core.text import table
from builder_core.text.quoting import inert


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 on drift")
    parser.add_argument("--diff", action="store_true", help="write nothing; show the change")
    parser.add_argument("--remove", action="store_true", help="retract all that builder added")
    parser.add_argument("--force", action="store_true", help="overwrite hand edits of its entries")
    parser.add_argument("--inventory", action="store_true", help="show what each harness can do")
    output.add_json(parser)


def _show_inventory(options: argparse.Namespace) -> None:
    found = {name: report.inventory(surface) for name, surface in sources.all_surfaces().items()}
    if options.json:
        output.print_json(found)
        return
    rows = [[what, *(of[what] for of in found.values())] for what in next(iter(found.values()), {})]
    table.show(["", *(registry.adapter(name).TITLE for name in found)], rows)


def _plan(root: str, renews: bool = False) -> plan.Plan:
    own = sources.own(root)
    if own.spec.team is None:
        return plan.make(root, sources.chosen(own), renews=renews)
    return Consumer(root, own, own.spec.team).plan_in_force(renews)


def _look(options: argparse.Namespace, planned: plan.Plan) -> int:
    refusal = planned.refusal(options.force)
    if options.json:
        more = {"diff": report.diff(planned)} if options.diff else {}
        output.print_json({**report.fields(planned), **more})
    elif options.diff:
        report.show_diff(planned)
    if options.check and not options.json:
        fix = refusal.fix if refusal else "Run `builder sync`."
        lines = [*(drift.text() for drift in planned.drifts), fix]
        print(inert("\n".join(lines)) if planned.drifts else "The files match builder.json.")
    if options.check:
        return 1 if planned.drifts else 0
    if refusal and (planned.refusal(force=True) or not options.json):
        raise refusal
    return 0


def run(options: argparse.Namespace) -> int:
    if options.inventory:
        _show_inventory(options)
        return 0
    root, only_looks = repository.project_root(os.getcwd()), options.check or options.diff
    with (locks.held if only_looks else transaction.repaired)(root):
        if transaction.was_interrupted(root):
            raise BuilderError("The last sync did not end.", "Run `builder sync` to repair it.")
        planned = plan.make(root, None) if options.remove else _plan(root, not options.check)
        if only_looks:
            return _look(options, planned)
        if refusal := planned.refusal(options.force):
            raise refusal
        backup = transaction.apply(root, planned)
        if repo := repository.find(root):
            upkeep.set_retracted(repo, options.remove)
    lines = [] if report.shown(planned) else ["Nothing to change."]
    output.report(options, report.fields(planned), "\n".join(lines + report.done(planned, backup)))
    return 0
