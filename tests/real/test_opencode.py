"""What opencode's plugin does itself, where another harness has an option."""

import pytest

from builder_core.plugin.verify.checks import push
from builder_core.plugin.verify.remote import Remote

pytestmark = [pytest.mark.harness, pytest.mark.slow]


@pytest.mark.parametrize("name", ["opencode", "opencode@2"])
def test_a_launcher_that_dies_holds_the_call_and_names_a_way_on(real, name):
    opencode = real(name)
    rig, remote = opencode.rig, Remote(opencode.rig)
    (rig.home / ".local/share/builder/plugins/opencode/bin/builder").write_text(
        "#!/bin/sh\nkill -KILL $$\n"
    )
    told = opencode.ask("Push.", [push("main")])[-1].text
    assert not remote.has("main")
    assert "SIGKILL" in (rig.home / ".config/builder/hooks.log").read_text()
    rig.run("sh", "-c", told.partition("needs no Python: `")[2].partition("`")[0])
    opencode.ask("Push.", [push("main")])
    assert remote.has("main")
