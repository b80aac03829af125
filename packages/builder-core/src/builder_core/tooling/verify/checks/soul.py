"""The soul and the skills reach the model."""

from __future__ import annotations

from builder_core import __version__
from builder_core.basics import files, paths
from builder_core.habits.soul import text
from builder_core.tooling.verify.checks.expect import expect, expect_count
from builder_core.tooling.verify.model import SUMMARY
from builder_core.tooling.verify.rig import Harness
from builder_core.tooling.verify.script import Shell, Subagent


def at_start(harness: Harness) -> None:
    """The first request has the soul once and lists the skills"""
    first, *_, last = harness.ask("Say hello.", [Shell("{builder} --version")])
    expect_count(first.text, text.soul(), 1, "the soul")
    expect_count(first.text, text.mapping(harness.adapter.NAME), 1, "the tool mapping")
    for name in files.names(paths.skills()):
        expect(harness.runner.skill_line(name) in first.text, f"The skill {name} is not listed.")
    expect(f"builder {__version__}" in last.text, "The agent cannot run the builder command.")


def on_resume(harness: Harness) -> None:
    """Resume adds no second soul, and compaction keeps one"""
    harness.ask("Remember the word tamarind.")
    resumed = harness.ask("Go on.", resume=True)[0]
    expect("tamarind" in resumed.text, "The harness did not resume the session.")
    expect_count(resumed.text, text.soul(), 1, "the soul, after resume,")
    compacted = harness.compact()
    expect(SUMMARY in compacted.text, "The harness did not compact the session.")
    expect_count(compacted.text, text.soul(), 1, "the soul, after compaction,")


def in_a_subagent(harness: Harness) -> None:
    """A subagent gets the safety rules"""
    requests = harness.ask("Use a helper.", [Subagent("Count the stairs.")])
    theirs = [request for request in requests if request.subagent]
    expect(theirs, "No subagent started.")
    expect_count(theirs[0].text, text.subagent_rules(), 1, "the safety rules")
    expect_count(theirs[0].text, text.soul(), 0, "the soul, in a subagent,")


CHECKS = (at_start, on_resume, in_a_subagent)
