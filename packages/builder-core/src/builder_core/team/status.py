"""`builder team status`"""

from __future__ import annotations

import argparse
import os
from typing import Any

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.gates import installation
from builder_core.pack import adoptions, pin, upkeep
from builder_core.sync import plan
from builder_core.sync.consumer import Consumer, repository_at
from builder_core.team import adopting
from builder_core.text import times
from builder_core.text.quoting import one_line

_REMOTE_SECONDS = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--offline", action="store_true", help="do not ask the remote for its tip")
    output.add_limit(parser, 10)
    output.add_json(parser)


def _lag(user: Consumer, revision: str, is_offline: bool) -> dict[str, Any]:
    """`cause` says why the lag is not known, or why builder will not adopt the tip."""
    found: dict[str, Any] = {"tip": None, "commits": None, "cause": None}
    if is_offline:
        return {**found, "cause": "The remote was not asked."}
    user.store.seconds = _REMOTE_SECONDS
    try:
        with adopting.alone(user.repo):
            tip = user.store.tip(user.team.url, user.team.ref)
            user.store.fetch(user.team.url, tip)
            found.update(tip=tip, commits=user.store.lag(revision, tip))
            adopting.refuse_rewrite(user, tip)
            adopting.validate(user, tip)
    except BuilderError as error:
        found["cause"] = str(error)
    return found


def _pack(user: Consumer, is_offline: bool) -> dict[str, Any]:
    held = pin.read(user.repo)
    adoption = user.adoption(held.revision if held else None)
    planned = plan.make(user.repo.root, user.setup(adoption.revision, adoption.approved))
    return {
        "url": adoption.url,
        "ref": adoption.ref,
        "revision": adoption.revision,
        "approved": adoption.approved,
        "hold": held and {"revision": held.revision, "committed": held.is_committed},
        "lag": _lag(user, adoption.revision, is_offline),
        "waiting": user.waiting(adoption),
        "behind": sorted({drift.path for drift in planned.drifts}),
        "overrides": user.overrides(adoption, planned),
        "refresh": upkeep.is_refreshing(user.repo),
    }


def _lines(pack: dict[str, Any]) -> list[str]:
    lag, held = pack["lag"], pack["hold"]
    lines = [f"Pack: {pack['url']} ({pack['ref']}), at {pack['revision'][:12]}"]
    if held:
        scope = "each clone" if held["committed"] else "this machine"
        lines.append(f"Pinned: {held['revision'][:12]}, for {scope}")
    count = lag["commits"]
    behind = count and f"{count} commit{'s' * (count != 1)} behind {lag['tip'][:12]}"
    lines.append(f"Lag: {'not known' if count is None else behind or 'none'}. {lag['cause'] or ''}")
    lines += [f"Override: {row['entry']}: {row['how']}" for row in pack["overrides"]]
    todo = [f"Waiting: {line}" for line in pack["waiting"]]
    todo += [f"Behind: {name}" for name in pack["behind"]]
    todo += ["`builder team install` shows and applies these."] if todo else []
    return [*lines, *todo, f"Background refresh: {'on' if pack['refresh'] else 'off'}"]


def run(options: argparse.Namespace) -> int:
    repo = repository_at(os.getcwd())
    user = adopting.consumer_or_none(repo)
    pack = _pack(user, options.offline) if user else None
    gates, log = installation.problem(repo), adoptions.read(repo)[::-1][: options.limit]
    lines = [*(_lines(pack) if pack else ["Pack: none"]), f"Git gates: {gates or 'on'}"]
    lines += ["", "Adoptions, newest first:"] if log else []
    lines += [
        f"{times.local(e.at)} {e.revision[:12]} by {e.by}, from {e.url} ({e.ref})" for e in log
    ]
    fields = {"pack": pack, "gates": gates, "log": [entry._asdict() for entry in log]}
    output.report(options, fields, "\n".join(one_line(line, 600) for line in lines))
    return 0
