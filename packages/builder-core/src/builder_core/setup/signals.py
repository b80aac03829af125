"""Offline facts about this machine, this harness and this repository."""

from __future__ import annotations

import os

from builder_core.config import Project
from builder_core.errors import BuilderError
from builder_core.graph import register
from builder_core.harness import registry
from builder_core.ledger.records import Reader
from builder_core.ledger.store import UnavailableError
from builder_core.setup import probes
from builder_core.setup.signal import NO, UNKNOWN, YES, Signal
from builder_core.system import files, process, repository
from builder_core.text.quoting import shell_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from builder_core.harness.companions import Companion

_SEVERAL = 5
_RULES_FILES = ("CANON.md", "docs/CANON.md", "RULES.md", "docs/RULES.md")
#: A companion is installed if a skill's folder name starts like this.
_SKILL_PREFIXES = {"gstack": ("gstack",), "superpowers": ("superpowers", "using-superpowers")}


class Place:
    """Where the facts come from. The harness is None outside an agent session."""

    def __init__(self, harness: str | None, cwd: str) -> None:
        self.harness = harness
        self.cwd = cwd
        self.repository = repository.find(cwd)
        self.project = repository.project_root(cwd)
        self.records = Reader(cwd)
        self.companions: dict[str, Companion] = (
            registry.setup(harness).companions(self.project) if harness else {}
        )


def _companion(place: Place, name: str) -> Signal:
    if place.harness is None or name not in place.companions:
        return Signal(
            UNKNOWN, f"builder knows no sign of it on {place.harness or 'an unnamed harness'}"
        )
    companion = place.companions[name]
    for path, text in companion.signs:
        if os.path.exists(path) and (not text or text in files.read(path)):
            return Signal(YES, f"{path} shows it")
    for folder in registry.adapter(place.harness).skill_folders(place.project):
        if any(skill.startswith(_SKILL_PREFIXES.get(name, ())) for skill in files.names(folder)):
            return Signal(YES, f"{folder} has its skills")
    if companion.can_hide:
        return Signal(UNKNOWN, "this harness can have it with no sign on this machine")
    return Signal(NO, "this harness's files show no sign of it")


def _channel(place: Place, name: str) -> Signal:
    with place.records as reader:
        record = reader.latest("channel")
    if record:
        return Signal(YES, "the ledger has it", record.data["name"])
    return Signal(NO, "no channel is recorded")


def _team(place: Place, name: str) -> Signal:
    """Other authors in the history are no sign: a clone of a public project has them too."""
    with place.records as reader:
        if reader.latest("reach"):
            return Signal(YES, "the agent has drafted a message for someone")
    try:
        if Project(place.project).has_team():
            return Signal(YES, "builder.json names a team's pack")
    except BuilderError as error:
        return Signal(UNKNOWN, error.cause)
    return Signal(NO, "there is no team's pack, and no message was drafted")


def _matchblox(place: Place, name: str) -> Signal:
    found = process.which("matchblox")
    return Signal(YES, "it is on PATH", found) if found else Signal(NO, "it is not on PATH")


def _code_graph(place: Place, name: str) -> Signal:
    if place.repository is None:
        return Signal(UNKNOWN, "this folder is not in a repository")
    if register.graphs(place.records, {place.repository.id, place.repository.root}):
        return Signal(YES, "a graph is registered for this repository")
    return Signal(NO, "no graph is registered for this repository")


def _canon(place: Place, name: str) -> Signal:
    if place.repository is None:
        return Signal(UNKNOWN, "this folder is not in a repository")
    for folder, wanted in map(os.path.split, _RULES_FILES):
        for found in files.names(os.path.join(place.project, folder)):
            if found.lower() == wanted.lower():
                path = os.path.join(place.project, folder, found)
                return Signal(YES, "the repository has a rules file", path)
    return Signal(NO, f"the repository has none of {', '.join(_RULES_FILES)}")


def _shared_decisions(place: Place, name: str) -> Signal:
    if place.repository is None:
        return Signal(UNKNOWN, "this folder is not in a repository")
    try:
        if folder := Project(place.project).decisions():
            return Signal(YES, "builder.json names their folder", folder)
    except BuilderError as error:
        return Signal(UNKNOWN, error.cause)
    with place.records as reader:
        count = len(reader.find("decision", None, place.repository.id, _SEVERAL))
    if count < _SEVERAL:
        return Signal(UNKNOWN, f"this repository has fewer than {_SEVERAL} decisions to share")
    return Signal(NO, "only the ledger has this repository's decisions")


def _send_rule(place: Place, name: str) -> Signal:
    """Its value is a quoted pattern for a narrow rule."""
    from builder_core.guards import patterns, preset
    from builder_core.ledger import rules

    remote = patterns.remote_place(place.project) if place.repository else None
    if not place.repository or not remote or not remote.isprintable():
        return Signal(UNKNOWN, "this folder has no git remote on another machine")
    here = (rule for rule in rules.read() if rule.repository in (None, place.repository.id))
    if any(rule.kind in ("push", preset.NAME) for rule in here):
        return Signal(YES, "a rule for pushes applies here")
    return Signal(NO, "no rule for pushes applies here", shell_word(f"{remote}#feat/*"))


_QUICK: dict[str, Callable[[Place, str], Signal]] = {
    "superpowers": _companion,
    "gstack": _companion,
    "channel": _channel,
    "team": _team,
    "matchblox": _matchblox,
    "matchblox-setup": _companion,
    "autocompact": _companion,
    "send-rule": _send_rule,
    "code-graph": _code_graph,
    "shared-decisions": _shared_decisions,
    "canon": _canon,
}
#: The probe behind each slow signal, and the least value that makes it "yes".
_SLOW: dict[str, tuple[str, float | None]] = {
    "gh": ("gh", None),
    "signing": ("signing", None),
    "two-sessions": ("sessions", 2),
    "three-sessions": ("sessions", 3),
    "week-used": ("week", 80),
}
NAMES = (*_QUICK, *_SLOW)


def read(place: Place, names: Iterable[str], *, use_cache: bool) -> dict[str, Signal]:
    wanted = list(names)
    needed = {_SLOW[name][0] for name in wanted if name in _SLOW}
    probed = probes.run(needed, place.project, use_cache=use_cache)
    found = {}
    for name in wanted:
        if name in _SLOW:
            probe, least = _SLOW[name]
            signal = probed[probe]
            is_below = least and isinstance(signal.value, (int, float)) and signal.value < least
            found[name] = Signal(NO, signal.cause, signal.value) if is_below else signal
            continue
        try:
            found[name] = _QUICK[name](place, name)
        except OSError as error:
            found[name] = Signal(UNKNOWN, f"{error.filename} cannot be read: {error.strerror}")
        except UnavailableError as error:
            found[name] = Signal(UNKNOWN, str(error))
    return found
