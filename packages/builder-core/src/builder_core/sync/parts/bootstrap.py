"""The committed script that installs builder for a teammate, and its two hooks."""

from __future__ import annotations

import hashlib
import json
import re
from typing import Any

from builder_core.harness import registry
from builder_core.harness.events import Event, Verdict
from builder_core.harness.surface import PluginCommands
from builder_core.sync import bootstrap_script, places
from builder_core.sync.bootstrap_script import SECONDS, SLOT
from builder_core.sync.parts import hooks
from builder_core.sync.projection import Projection
from builder_core.sync.spec import Bootstrap
from builder_core.system import files, git

SCRIPT = ".builder/bootstrap.py"
_SPARE_SECONDS = 10
#: A team's own formatter or linter would make a hand edit of the file.
_HEADER = "# fmt: off\n# ruff: noqa\n# flake8: noqa\n# isort: skip_file\n"
_EMPTY = 'r"""{}"""'
#: The digest of an earlier release's script, with no header and no settings.
_EARLIER = "8b96d83f05d68493455e547919130721bbec5c73881f28dd88f3ac919977e03f"
#: The words of the step that is left. They differ between releases.
_ADVICE = re.compile(r'(?m)^ +"left": "([^"\\\n]|\\.)*",\n')


def _harness(name: str, commands: PluginCommands, pin: Bootstrap) -> dict[str, Any]:
    adapter = registry.adapter(name)
    start = Verdict(notice=SLOT, context=f"Tell the person this: {SLOT}")
    return {
        **commands._asdict(),
        "install": [
            [word.format(url=pin.url, ref=pin.ref) for word in command]
            for command in commands.install
        ],
        "left": registry.installer(name).AFTER_INSTALL,
        "marker": adapter.MARKERS[0] if adapter.SHARED_HOOKS else None,
        "session": adapter.SESSION_VARIABLE or "",
        "answers": {
            "session-start": adapter.render(Event("session-start"), start),
            "prompt": adapter.render(Event("prompt"), Verdict(block=SLOT)),
        },
    }


def _lines(value: Any, depth: int, indent: str = "") -> str:
    """JSON with one line for each member, down to a depth, so that a new pin is a small diff."""
    if not depth or not isinstance(value, dict):
        return json.dumps(value)
    inner = indent + "  "
    rows = (f'{inner}"{key}": {_lines(part, depth - 1, inner)}' for key, part in value.items())
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}"


def _is_earlier(text: str, literal: str) -> bool:
    head, found, tail = _ADVICE.sub("", text).partition(_ADVICE.sub("", literal))
    bare = (head.removeprefix(_HEADER) + _EMPTY + tail).encode(errors="replace")
    return bool(found) and hashlib.sha256(bare).hexdigest() == _EARLIER


def _script(out: Projection, pin: Bootstrap, harnesses: dict[str, PluginCommands]) -> str:
    settings = {
        "pin": [pin.url, pin.ref, pin.pinned_version],
        "harnesses": {name: _harness(name, found, pin) for name, found in harnesses.items()},
        "git_variables": [name for name in git.LOCAL_VARIABLES if name not in git.SETTINGS],
    }
    # JSON escapes each quote inside a text, so no text can end this string.
    literal = f'r"""\n{_lines(settings, 3)}\n"""'
    now = (places.text(out.root, SCRIPT) or "").replace("\r\n", "\n")
    if not out.renews and _is_earlier(now, literal):
        if out.spec.team:  # an upgrade of builder makes no drift
            out.note(None, f"{SCRIPT} is too old to install the pack. Run `builder sync`.")
        return now
    return _HEADER + files.read(bootstrap_script.__file__).replace(_EMPTY, literal)


def project(out: Projection) -> None:
    pin = out.spec.bootstrap
    if pin is None:
        return
    if out.spec.generated == "ignored":
        out.note(None, 'The bootstrap is left out. A fresh clone needs "generated": "committed".')
        return
    harnesses = {}
    for name, surface in out.surfaces.items():
        if surface.plugin is None:
            out.note(name, "It has no bootstrap. Each teammate installs builder there by hand.")
            continue
        harnesses[name] = surface.plugin
        for event, seconds in SECONDS.items():
            # Python exits 2 for a file that is gone, and that code would block each prompt.
            script = hooks.from_root(surface.hooks, SCRIPT)
            command = f"python3 -I -S -X utf8 {script} {name} {event} || exit 1"
            handler = {"command": command, "timeout": seconds + _SPARE_SECONDS}
            hooks.add(out, surface.hooks, event, handler, f'{SCRIPT}" {name} {event}')
    if harnesses:
        out.file(SCRIPT, _script(out, pin, harnesses))
