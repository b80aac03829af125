"""What a repository kept for one harness reaches each real harness exactly once."""

import pytest

from builder_core.harness import registry
from support.real import RUNNABLE, quick_or_slow

pytestmark = pytest.mark.harness
TEXT, RULE = "Prices are whole cents.", "Drop no table."


@quick_or_slow()
@pytest.mark.parametrize("source", ["CLAUDE.md", "AGENTS.md"])
def test_guidance_and_a_rule_arrive_once(real, name, source):
    harness = real(name, install=False)
    rig = harness.rig
    rule = f"---\nalwaysApply: true\n---\n{RULE}\n"
    for path, text in {source: f"{TEXT}\n", ".cursor/rules/sql.mdc": rule}.items():
        (rig.project / path).parent.mkdir(parents=True, exist_ok=True)
        (rig.project / path).write_text(text)
    rig.builder("init", "--yes", "--harness", ",".join(RUNNABLE))
    rig.builder("sync")
    told = harness.ask("Go.")[-1].text
    assert told.count(TEXT) == 1
    assert told.count(RULE) == ("scoped_rules" in registry.surface(name).pages)
