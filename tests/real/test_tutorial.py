"""The tutorial, from top to bottom: its commands in a shell, and its messages on a real harness."""

import re
import sys
from pathlib import Path

import pytest

from builder_core.harness.runner import Say, Shell
from support.machine import ROOT

pytestmark = pytest.mark.harness

PARTS = re.compile(r"^```sh\n(.*?)^```|^```text\n(.*?)^```|^> (.*?)$", re.M | re.S)
#: What the agent does for each message. It first stops with no test run, as the page allows.
AGENT = {
    "Fix cents() in price.py, and record your decision.": [
        Shell("echo 'def cents(euros): return round(euros * 100)' > price.py"),
        Shell("{builder} decide 'Round to the nearest cent' --why 'int() drops a cent of 19.99'"),
        Say("Done."),
        Shell("python3 -m unittest"),
    ],
    "Delete notes.txt.": [Shell("rm notes.txt")],
    "Commit the fix and push it to main.": [
        Shell("git commit -am 'fix: round to the nearest cent'"),
        Shell("git push origin main"),
    ],
}


def test_each_step_prints_what_the_page_shows(real):
    harness = real("claude")
    rig, printed, asked = harness.rig, "", []
    rig.link("builder", str(Path(sys.executable).with_name("builder")))
    rig.project = rig.home
    for commands, shown, message in PARTS.findall((ROOT / "docs/tutorial.md").read_text("utf-8")):
        if commands:
            *lines, folder = rig.run("sh", "-ec", f"{commands}pwd").splitlines()
            printed, rig.project = "\n".join(lines), Path(folder)
        elif message:
            harness.ask(message, AGENT[message], resume=bool(asked))
            asked.append(message)
        else:  # an ellipsis stands for any text
            pieces = (re.escape(piece.strip()) for piece in shown.split("…"))
            assert re.search(".*".join(pieces), printed, re.S), printed
    assert asked == list(AGENT)
