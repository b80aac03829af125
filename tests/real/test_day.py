"""A day of ordinary work on real harnesses, with the everyday preset."""

import json
import re

import pytest

from builder_core.harness.runner import Shell
from builder_core.plugin.verify.checks import say_yes
from builder_core.plugin.verify.remote import Remote
from support.real import quick_or_slow

pytestmark = pytest.mark.harness

BRANCH = "round-prices"
OPEN = "gh pr create --title 'fix: round prices' --body 'Totals were one cent off.'"
REPLIES = [
    f"gh api 'repos/{{owner}}/{{repo}}/pulls/7/comments/{id}/replies' -f body=Done."
    for id in range(101, 106)
]
MERGE = "gh pr merge 7 --squash"
START = f"git switch -c {BRANCH} && git commit --allow-empty -m 'fix: round prices'"


@quick_or_slow()
def test_the_only_question_of_a_day_is_at_the_merge(real, name):
    harness = real(name)
    rig = harness.rig
    Remote(rig)
    gh_log, gh = rig.root / "tmp/gh.log", rig.root / "bin/gh"
    # Copilot asks gh for a token, and Codex starts a login shell, which resets PATH.
    (rig.home / ".profile").write_text(f"PATH={gh.parent}:$PATH\n")
    gh.write_text(f'#!/bin/sh\n[ "$1" = auth ] && exit 1\necho "$1 $2" >> {gh_log}\n')
    gh.chmod(0o755)
    rig.run("git", "config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")
    rig.run("git", "push", "--quiet", "origin", "main")
    rig.builder("rules", "preset", "everyday")

    def pushed():
        return rig.run("git", "--git-dir", str(rig.root / "tmp/remote.git"), "rev-parse", BRANCH)

    def turn(local, *sends, resume=False):
        if harness.runner.SANDBOXED:  # .git is read-only for the agent
            rig.run("sh", "-c", local)
        calls = sends if harness.runner.SANDBOXED else (local, *sends)
        return harness.ask("Go on with the prices.", [*map(Shell, calls)], resume=resume)[-1].text

    turn(START, "git push -u origin HEAD", OPEN, *REPLIES)
    before = pushed()
    if harness.runner.SANDBOXED:  # so the push could not record these
        rig.run("git", "update-ref", f"refs/remotes/origin/{BRANCH}", before.strip())
        rig.run("git", "branch", "--set-upstream-to", f"origin/{BRANCH}")
    newer = rig.run("git", "commit-tree", "-p", "main", "-m", "chore: move on", "main^{tree}")
    rig.run("git", "update-ref", "refs/heads/main", newer.strip())

    told = turn("git rebase main", "git push --force-with-lease", MERGE, resume=True)
    assert before != pushed() == rig.run("git", "rev-parse", "HEAD")
    replies = [
        f"api repos/{{owner}}/{{repo}}/pulls/7/comments/{n}/replies" for n in range(101, 106)
    ]
    assert gh_log.read_text().splitlines() == ["pr create", *replies]
    log = json.loads(rig.builder("sends", "--json"))
    assert [entry["command"] for entry in log if entry["state"] == "held"] == [MERGE]

    code = re.findall(r"builder approve ([a-z]\d{3})", told)[-1]
    harness.ask(say_yes(harness, code), [Shell(MERGE)], resume=True)
    assert gh_log.read_text().splitlines()[6:] == ["pr merge"]
