"""The agent's own notes on real harnesses: a short command, and no permission prompt."""

import pytest

from builder_core.harness import registry
from builder_core.harness.runner import Shell
from support.real import RUNNABLE, quick_or_slow

pytestmark = pytest.mark.harness
GOAL = "{builder} goal --for Nurses --outcome 'Swap a shift'"


@quick_or_slow([name for name in RUNNABLE if hasattr(registry.adapter(name), "extend_path")])
def test_the_agent_types_only_the_name(real, name):
    harness = real(name)
    last = harness.ask("Go.", [Shell(GOAL.format(builder="builder")), Shell("echo $PATH")])[-1]
    assert "in place of the word builder" not in last.text
    assert f":{harness.rig.home}/.local/share/builder/bin/{name}" in last.text
    assert "Swap a shift" in harness.rig.builder("goal")


@quick_or_slow([name for name in RUNNABLE if registry.adapter(name).ASKS])
def test_notes_run_where_nothing_else_has_permission(real, name):
    harness = real(name)
    notes = f"{GOAL} && {{builder}} decide Days --why Rota"
    others = ["{builder} prove -- touch proved", "{builder} report > written"]
    harness.model.load([Shell(text) for text in (notes, *others)])
    # The prompt alone, with no option that approves a tool. A headless run refuses each question.
    given = harness.runner.arguments("Go.", resume=False)[:2]
    manual = ["--permission-mode", "default"] if name == "claude" else []
    harness.rig.run(harness.adapter.PROGRAMS[0], *given, *manual)
    assert len(harness.model.requests) == 4
    assert "Swap a shift\nNon-goals: None are recorded.\nCalls: Days" in harness.rig.builder(
        "report"
    )
    assert [path.name for path in harness.rig.project.iterdir()] == [".git"]
