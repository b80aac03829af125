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
#: A sandbox keeps .git read-only, so the test makes the commits and the agent makes the sends.
MORNING = ["git push -u origin HEAD", OPEN, *REPLIES]
EVENING = ["git push --force-with-lease", MERGE]


def commit(rig, name):
    (rig.project / name).write_text("text\n")
    rig.run("git", "add", name)
    rig.run("git", "commit", "--quiet", "--message", f"docs: add {name}")


@quick_or_slow()
def test_the_only_question_of_a_day_is_at_the_merge(real, name):
    harness = real(name)
    rig = harness.rig
    remote, gh_log, gh = Remote(rig), rig.root / "tmp/gh.log", rig.root / "bin/gh"
    gh.write_text(f'#!/bin/sh\necho "$1 $2" >> {gh_log}\n')
    gh.chmod(0o755)
    rig.run("git", "push", "--quiet", "origin", "main")
    rig.builder("rules", "preset", "everyday")

    def pushed():
        return rig.run("git", "--git-dir", str(rig.root / "tmp/remote.git"), "rev-parse", BRANCH)

    rig.run("git", "switch", "--quiet", "--create", BRANCH)
    commit(rig, "prices.md")
    harness.ask("Open a pull request, and answer the review.", [*map(Shell, MORNING)])
    assert remote.has(BRANCH)
    before = pushed()

    rig.run("git", "switch", "--quiet", "main")
    commit(rig, "other.md")
    rig.run("git", "rebase", "--quiet", "main", BRANCH)
    told = harness.ask("Push the rebase, and merge.", [*map(Shell, EVENING)], resume=True)[-1].text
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
