"""opencode 2 has no flag that leaves out plugins, so the reviewer's config must."""

import pytest

from builder_core.harness.reviewer import Place
from builder_core.system import process
from builder_opencode import reviewer

PLUGIN = 'import fs from "fs"; export default {id: "own", setup() { fs.writeFileSync("%s", "") }}'


@pytest.mark.harness
@pytest.mark.slow
def test_a_review_runs_no_plugin_and_gives_the_cause_of_a_failure(real):
    opencode = real("opencode@2", install=False)
    rig, mark = opencode.rig, opencode.rig.root / "ran"
    plugin = rig.home / ".config/opencode/plugins/own.js"
    plugin.parent.mkdir(parents=True)
    plugin.write_text(PLUGIN % mark, "utf-8")
    launch = reviewer.launch(Place("opencode", str(rig.project), str(rig.root / "tmp"), rig.env))

    def review(*words):
        command, env = ["opencode", *launch.arguments, *words], {**rig.env, **launch.env}
        return reviewer.answer(process.run(command, env=env, cwd=str(rig.project), stdin="Go.").out)

    assert review() == ("done", None) and not mark.exists()
    assert "no/such" in review("--model=no/such").failure
    opencode.ask("Say hello.")
    assert mark.exists()
