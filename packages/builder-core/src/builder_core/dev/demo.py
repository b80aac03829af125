"""`builder dev demo`: one piece of work on a real harness, from the soul to the report."""

from __future__ import annotations

import argparse
import io
import json
import re
from contextlib import redirect_stdout

from builder_core.dev import checkout, picture
from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.runner import Say, Shell
from builder_core.plugin.verify import binaries, rig
from builder_core.plugin.verify.expect import expect
from builder_core.plugin.verify.remote import Remote
from builder_core.soul import text

_CHECK = "python3 -B -m doctest price.py"
_CODE = 'def cents(euros):\n    """\n    >>> cents(2)\n    200\n    """\n    return euros * 100\n'
_GOAL = (
    "goal --for 'Shop owners' --outcome 'Totals add up to the cent' --non-goal 'Other currencies'"
)
_DECIDE = "decide 'Store whole cents' --why 'Floats round badly'"
_PUSH = "git push origin main"
_CLEAN = "git clean -f '*.txt'"
_NOTES = "Ask about rounding.\n"
_PICTURE = "docs/demo.svg"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--fetch", action="store_true", help="take a pinned harness from npm")
    parser.add_argument("--draw", action="store_true", help=f"draw the run in {_PICTURE}")


def _show(who: str, said: str) -> None:
    lines = said.strip().replace("\n", "\n" + " " * picture.LABEL)
    print(f"{who}:".ljust(picture.LABEL) + lines, flush=True)


def _heard(harness: rig.Harness, pattern: str) -> str:
    """Text that the model really got. The demo fails if it is not there."""
    found = re.search(pattern, harness.model.requests[-1].text.replace("&apos;", "'"), re.M)
    expect(found, f"The agent never got text like {pattern!r}.")
    return found[0] if found else ""


def _lose_and_undo(harness: rig.Harness) -> None:
    notes, request = harness.rig.project / "notes.txt", "Remove the scratch files."
    notes.write_text(_NOTES, "utf-8")
    harness.ask(request, [Shell(_CLEAN)], resume=True)
    expect(not notes.exists(), "The command did not run.")
    print()
    _show("person", request)
    _show("agent", f"$ {_CLEAN}")
    _show("builder", _heard(harness, r"that call .*?notes\.txt\.(?= .* undo )"))
    _show("person", "$ builder undo")
    _show("builder", harness.rig.builder("undo"))
    expect(notes.exists() and notes.read_text("utf-8") == _NOTES, "The notes did not come back.")
    notes.unlink()


def _tell(harness: rig.Harness) -> None:
    place, remote = harness.rig, Remote(harness.rig)
    (place.project / "builder.json").write_text(json.dumps({"checks": {"test": _CHECK}}), "utf-8")
    work = [f"{{builder}} {_GOAL}", f"{{builder}} {_DECIDE}", f"cat > price.py <<'END'\n{_CODE}END"]
    request = "Make the totals exact."
    harness.ask(request, [*map(Shell, work), Say("Done."), Shell("{builder} prove"), Shell(_PUSH)])
    _heard(harness, re.escape(text.soul()))
    _show("person", request)
    _show("agent", f"$ builder {_DECIDE}")
    _show("builder", _heard(harness, r"Recorded decision \w+\."))
    _show("agent", 'edits price.py, and says "Done."')
    _show("builder", _heard(harness, r"this turn changed code.*?\)\."))
    _show("agent", "$ builder prove")
    _show("builder", _heard(harness, r"proved: test .*"))
    _show("agent", f"$ {_PUSH}")
    _show("builder", _heard(harness, r"holds this call.*\n- push to \S+"))
    expect(not remote.has("main"), "The push landed with no yes.")
    yes = _heard(harness, r"yes [a-z]\d{3}$")
    _show("person", yes)
    harness.ask(yes, [Shell(_PUSH)], resume=True)
    expect(remote.has("main"), "The push did not land after the yes.")
    _show("agent", f"$ {_PUSH}  (it lands)")
    _lose_and_undo(harness)
    print()
    # The scripted model makes up its token counts, and their price would read as a real cost.
    _show("report", place.builder("report").partition("\nUsed:")[0])


def _play(may_fetch: bool) -> None:
    # The story has a typed yes, so it needs a harness that holds a call with a code.
    for adapter in registry.adapters():
        program = None if adapter.ASKS else binaries.locate(adapter, may_fetch)
        if program:
            with rig.throwaway() as place:
                harness = place.add(adapter, program)
                place.builder("install", adapter.NAME)
                print(f"{adapter.TITLE} {harness.version()} with builder. The agent is a script.\n")
                _tell(harness)
            return
    raise BuilderError("No harness for the demo is on PATH.", "Add --fetch.")


def run(options: argparse.Namespace) -> int:
    if options.draw:
        target = checkout.root() / _PICTURE
        with redirect_stdout(io.StringIO()) as printed:
            _play(options.fetch)
        target.write_text(picture.draw(f"$ make demo\n{printed.getvalue()}"), "utf-8")
    else:
        _play(options.fetch)
    return 0
