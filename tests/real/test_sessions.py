"""`builder sessions` on what real Claude Code wrote, and beside real ccusage."""

import json

import pytest

from builder_claude import samples
from builder_core.dev.bench import sessions as benchmark
from builder_core.harness.runner import Say, Shell, Subagent
from builder_core.harness.transcripts import Tokens
from support.real import unavailable


def work_then_fork(claude):
    """Returns how many requests the model answered in each session."""
    claude.model.headers["request-id"] = "req_1"  # the API sends one, and ccusage needs it
    helper = Subagent("HELPER_BRIEF", [Shell("echo walrus")])
    first = len(
        claude.ask("Fix the parser.", [Shell("echo ocelot; exit 3"), helper, Say("Fixed.")])
    )
    claude.model.load([Say("Forked.")])
    claude.rig.run("claude", "-p", "Try another way.", "--continue", "--fork-session")
    return first, len(claude.model.requests)


def sessions(rig, *words):
    return json.loads(rig.builder("sessions", *words, "--json"))


@pytest.mark.harness
def test_a_session_its_subagent_and_its_fork(real):
    claude = real("claude", install=False)
    rig, requests = claude.rig, work_then_fork(claude)
    fork, source = sessions(rig, "list", "--repo", ".")
    assert (source["tokens"]["input"], fork["tokens"]["input"]) == tuple(100 * n for n in requests)
    assert (source["cwd"], source["branch"]) == (str(rig.project), "main")
    assert (source["title"], source["skipped"], source["missing"]) == ("Fix the parser.", 0, {})
    turns = sessions(rig, "show", source["id"][:8])["turns"]
    assert [turn["text"] for turn in turns if turn["role"] == "person"] == ["Fix the parser."]
    assert "ocelot" in turns[1]["tool"]["output"] and turns[1]["tool"]["passed"] is False
    assert turns[-1]["is_final"]
    assert [hit["id"] for hit in sessions(rig, "search", "walrus")] == [source["id"]]


@pytest.mark.packaging
def test_totals_equal_those_of_ccusage(real):
    ccusage = benchmark.peer()
    if not isinstance(ccusage, str):
        unavailable(str(ccusage))
    claude = real("claude", install=False)
    rig = claude.rig
    work_then_fork(claude)
    samples.write_logs(rig.home, rig.project, 15)
    counts = [Tokens(**session["tokens"]) for session in sessions(rig, "list")]
    theirs = samples.peer_tokens(rig.run(ccusage, *samples.PEER_ARGUMENTS))
    assert Tokens(*map(sum, zip(*counts))) == theirs
