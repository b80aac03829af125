"""A reason goes through git from one real harness to another."""

import pytest

from builder_core.harness.runner import Call, Shell

pytestmark = pytest.mark.harness

PATCH = "*** Begin Patch\n*** Update File: total.py\n@@\n-CENTS = {}\n+CENTS = {}\n*** End Patch\n"


def test_codex_in_a_fresh_clone_gets_the_reason_of_claude_code(real):
    claude = real("claude")
    first = claude.rig
    (first.project / "builder.json").write_text('{"decisions": "docs/decisions"}')
    first.run("sh", "-c", "git add -A && git commit -qm 'chore: share decisions'")
    work = [
        Shell("git switch -c cents"),
        Shell("{builder} decide 'Store whole cents' --why 'Floats lost a cent in March'"),
        Shell("echo 'CENTS = 100' > total.py"),
        Shell("git add -A && git commit -m 'feat: add totals'"),
    ]
    claude.ask("Add totals on a branch, and commit.", work)
    squash = "git switch main && git merge --squash cents && git commit -m 'feat: totals'"
    first.run("sh", "-c", f"{squash} && git branch -D cents")

    codex = real("codex")
    second = codex.rig
    second.run("sh", "-c", 'rm -rf .git && git clone -q --no-local "$0" .', str(first.project))
    edits = [Call("apply_patch", PATCH.format(100, 10)), Call("apply_patch", PATCH.format(10, 1))]
    requests = codex.ask("Change the unit.", edits)
    assert (second.project / "total.py").read_text() == "CENTS = 1\n"
    reason = "Floats lost a cent in March"
    # The stop gate can add a request at the end.
    assert [requests[n].text.count(reason) for n in (0, 1, -1)] == [0, 1, 1]
