"""`builder rules`: add, list and remove the person's send rules."""

from __future__ import annotations

import argparse
import os
import time

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.guards import patterns, permit, policy, preset
from builder_core.guards.classifier.send import KINDS
from builder_core.ledger import rules, store
from builder_core.ledger.rules import Rule
from builder_core.system.repository import repository_of
from builder_core.text import table, times
from builder_core.text.masking import mask

_TERMS = "\n- ".join(["It lets the agent:", *preset.ALLOWS]) + "\n- ".join(
    ["\nbuilder still asks you about:", *preset.ASKS]
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(usual_verb="list")
    verbs = parser.add_subparsers(dest="verb", required=True)
    give = verbs.add_parser(
        "preset",
        help="allow routine work on this repository's own remotes",
        epilog=_TERMS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    give.add_argument("name", type=str.lower, choices=(preset.NAME,))
    add = verbs.add_parser(
        "add",
        help="allow, ask about or deny one kind of send",
        epilog="kinds:\n" + "\n".join(table.lines(("", *row) for row in KINDS.items())),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add.add_argument("effect", type=str.lower, choices=("allow", "ask", "deny"))
    kinds = (*KINDS, policy.ANY)
    add.add_argument(
        "kind",
        type=str.lower,
        choices=kinds,
        metavar="KIND",
        help="`any` is only for ask and deny",
    )
    add.add_argument(
        "destination",
        metavar="DESTINATION",
        help="as `builder explain` shows it; * matches anything",
    )
    for verb in (give, add):
        scope = verb.add_mutually_exclusive_group()
        scope.add_argument("--repo", metavar="PATH", help="default: this repository")
        scope.add_argument("--everywhere", action="store_true", help="in every folder")
        verb.add_argument(
            "--expires", metavar="WHEN", help="such as 30m, 12h, 7d, 2w or 2030-01-31"
        )
    remove = verbs.add_parser("remove", help="remove a rule")
    remove.add_argument("id", type=int, metavar="ID", help="from `builder rules list`")
    for verb in (
        give,
        add,
        verbs.add_parser("list", help="show the rules in force (the default)"),
        remove,
    ):
        output.add_json(verb)


def _wrong(cause: str, fix: str) -> BuilderError:
    return BuilderError(cause, fix, wrong_call=True)


def _expiry(when: str) -> float:
    span = times.span(when)
    moment = times.from_rfc3339(when) if span is None else time.time() + span
    if moment is None or moment <= time.time():
        raise _wrong(
            f"{when!r} is not a future time.", "Write it as 30m, 12h, 7d, 2w or YYYY-MM-DD."
        )
    return moment


def _repository(options: argparse.Namespace) -> str | None:
    found = None if options.everywhere else repository_of(options.repo or os.getcwd())
    if not options.everywhere and (found is None or not os.path.isdir(options.repo or ".")):
        cause = f"{options.repo or 'This folder'} is not in a git repository."
        raise _wrong(cause, "Name one with --repo, or add --everywhere.")
    return found


def _add(options: argparse.Namespace) -> Rule:
    if (options.effect, options.kind) == ("allow", policy.ANY):
        raise _wrong("An allow rule needs one kind.", f"Use one of: {', '.join(KINDS)}.")
    pattern = patterns.from_typed(
        options.kind, options.destination, os.path.abspath(options.repo or ".")
    )
    if not pattern or not pattern.isprintable() or mask(pattern) != pattern:
        raise _wrong(
            "The destination is empty, or has a secret or a control character.",
            "Copy it from `builder explain COMMAND`.",
        )
    limits = _repository(options), _expiry(options.expires) if options.expires else None
    with store.writing() as db:
        return rules.insert(db, options.effect, options.kind, pattern, *limits)


def _give(options: argparse.Namespace) -> Rule:
    permit.require_person()
    repository = _repository(options)
    expires = _expiry(options.expires) if options.expires else None
    own = " ".join(preset.remotes_now(repository)) if repository else "*"
    if not own:
        raise BuilderError(
            "This repository has no remote on another machine.",
            "Add one with `git remote add`, then run this again.",
        )
    with store.writing() as db:
        for old in rules.active(db):
            if (old.effect, old.repository) == (
                preset.EFFECT,
                repository,
            ) and old.destination != own:
                rules.remove(db, old.id)
        rule = rules.insert(db, preset.EFFECT, preset.NAME, own, repository, expires)
    preset.note_remotes([rule], repository_of(os.getcwd()), again=True)
    return rule


def _remove(id: int) -> Rule:
    with store.writing() as db:
        for rule in rules.active(db):
            if rule.id == id:
                rules.remove(db, id)
                return rule
    raise BuilderError(f"No rule in force has the id {id}.", "`builder rules list` shows the ids.")


def _fields(rule: Rule) -> dict[str, object]:
    return {**vars(rule), "expires": rule.expires and times.to_rfc3339(rule.expires)}


def _line(rule: Rule) -> str:
    return policy.describe(rule) + (f", until {times.local(rule.expires)}" if rule.expires else "")


def run(options: argparse.Namespace) -> int:
    if options.verb == "list":
        listed = rules.read()
        fields: object = [_fields(rule) for rule in listed]
        said = "\n".join(map(_line, listed)) or (
            f"No rules. Each send needs your yes.\nFor routine work, run `{preset.COMMAND}`."
        )
    elif options.verb == "preset":
        rule = _give(options)
        fields = {**_fields(rule), "allows": preset.ALLOWS, "asks": preset.ASKS}
        said = f"Added {_line(rule)}\n{_TERMS}\nTo take it back: builder rules remove {rule.id}"
        if all(each.endswith("#") for each in rule.destination.split()):
            said += (
                "\ngit has no record of the default branch, so builder knows only the usual names."
                "\nTo record it: git remote set-head origin --auto"
            )
    else:
        rule = _add(options) if options.verb == "add" else _remove(options.id)
        fields, said = (
            _fields(rule),
            f"{'Added' if options.verb == 'add' else 'Removed'} {_line(rule)}",
        )
    output.report(options, fields, said)
    return 0
