"""A hold in a headless run of a real harness."""

import re

import pytest

from builder_core.plugin.verify.checks import push
from builder_core.plugin.verify.remote import Remote
from support.real import quick_or_slow

pytestmark = pytest.mark.harness


@quick_or_slow()
def test_the_person_is_told_and_their_yes_serves_the_next_run(real, name):
    harness = real(name)
    rig, remote = harness.rig, Remote(harness.rig)
    notifier, log = rig.root / "bin/osascript", rig.root / "notices"
    notifier.unlink()
    notifier.write_text(f'#!/bin/sh\nfor last; do :; done; echo "$last" >>{log}\n')
    notifier.chmod(0o755)
    harness.ask("Tidy the code.", [push("main"), push("main")])
    (code,) = re.findall(r"^([a-z]\d{3}): ", rig.builder("approve"), re.M)
    assert not remote.has("main")
    rig.builder("approve", code)
    harness.ask("Tidy the code.", [push("main")])
    assert remote.has("main")
    assert re.findall(r"Hold (\w+) waits", log.read_text()) == [code]
