"""Every setup step, in the order in which they are offered."""

from __future__ import annotations

from builder_core.harness.companions import MATCHBLOX_SOURCE
from builder_core.setup.signal import NO, YES

ONBOARDING, JUST_IN_TIME = "onboarding", "just in time"
_OWN_SKILL = "builder's own skill"


class Step:
    def __init__(
        self,
        id: str,
        when: str,
        offered_if: dict[str, str],
        what: str,
        why: str,
        command: str | None = None,
        source: str | None = None,
        *,
        per_repository: bool = False,
    ) -> None:
        self.id = id
        self.when = when
        #: The state that each of these signals must have.
        self.offered_if = offered_if
        self.what = what
        self.why = why
        #: None where each adapter gives its own. A harness with none does not get the step.
        self.command = command
        self.source = source
        #: A yes holds for one repository. "later" and "never" always hold everywhere.
        self.per_repository = per_repository


STEPS = (
    Step(
        "send-rule",
        JUST_IN_TIME,
        {"send-rule": NO},
        "Allow routine work on this repository's remotes, from your own terminal.",
        "Pushes of work branches, pull requests and review replies then need no yes. The default "
        "branch, a merge and a release still do.",
        "builder rules preset everyday",
        "`builder rules preset --help`",
        per_repository=True,
    ),
    # What protects or remembers, and installs nothing.
    Step(
        "share-decisions",
        JUST_IN_TIME,
        {"shared-decisions": NO},
        "Keep this repository's new decisions in git, as one small file each.",
        "Only this machine has them now. A teammate's agent then gets each reason at the code.",
        'Add "decisions": "docs/decisions" to builder.json at the root of the repository.',
        "builder.schema.json",
        per_repository=True,
    ),
    Step(
        "canon",
        JUST_IN_TIME,
        {"canon": NO},
        "Start one rules file for this repository.",
        "A correction that you make once then becomes a rule with a check.",
        "Ask the person which correction they repeat most. Then load the canon skill for it.",
        _OWN_SKILL,
        per_repository=True,
    ),
    Step(
        "signing",
        ONBOARDING,
        {"signing": NO},
        "Sign your commits, with the key that git has, or else with your SSH key.",
        "Others can then tell that a commit came from your machine.",
        # With no key, this stops before it changes anything. Else each later commit would fail.
        "{ git config user.signingkey || { ls ~/.ssh/id_ed25519.pub"
        " && git config --global gpg.format ssh"
        " && git config --global user.signingkey ~/.ssh/id_ed25519.pub; }; }"
        " && git config --global commit.gpgsign true",
        "git's manual, `git help config`",
    ),
    Step(
        "budget",
        JUST_IN_TIME,
        {"week-used": YES},
        "Check whether this week's limit will last.",
        "You have used 80% of it or more, so a long run can stop half-way.",
        "Load the budget skill.",
        _OWN_SKILL,
    ),
    Step(
        "fleet",
        JUST_IN_TIME,
        {"three-sessions": YES},
        "Give each agent session one role and one lane.",
        "Three or more sessions run, and two in one checkout overwrite each other.",
        "Load the fleet skill.",
        _OWN_SKILL,
    ),
    Step(
        "autocompact",
        JUST_IN_TIME,
        {"autocompact": NO},
        "Compact the context earlier.",
        "It now compacts at the last moment, and each turn before that pays for a full context.",
    ),
    Step(
        "channel",
        JUST_IN_TIME,
        {"channel": NO, "team": YES},
        "Record your team's chat channel.",
        "The agent then knows which room a draft for the team is for.",
        'builder reach channel "#name"',
        "`builder reach --help`",
    ),
    # Companions: other people's programs.
    Step(
        "gh",
        ONBOARDING,
        {"gh": NO},
        "Install the GitHub CLI from cli.github.com if it is missing, and sign in.",
        "The agent can then read your issues, pull requests and checks.",
        "gh auth login",
        "the GitHub CLI manual, `gh auth login --help`",
    ),
    Step(
        "superpowers",
        ONBOARDING,
        {"superpowers": NO},
        "Install superpowers.",
        "Its skills give the agent a method to plan, test and debug.",
    ),
    Step(
        "gstack",
        ONBOARDING,
        {"gstack": NO},
        "Install gstack. It needs git and Bun.",
        "Its skills review a plan, review code and try the product in a browser.",
    ),
    Step(
        "code-graph",
        JUST_IN_TIME,
        {"code-graph": NO},
        "Give this repository a code graph. You install the codebase-memory-mcp server for it.",
        "The agent can then find callers and definitions with fewer file reads.",
        "Load the harness skill, and do only its part on the code graph.",
        _OWN_SKILL,
        per_repository=True,
    ),
    Step(
        "matchblox",
        JUST_IN_TIME,
        {"matchblox": NO, "two-sessions": YES},
        "Install matchblox. It needs tmux. Without Homebrew, see matchblox.com.",
        "You run several agent sessions, and it shows which one waits for you.",
        "brew install blox-eng/tap/matchblox",
        MATCHBLOX_SOURCE,
    ),
    Step(
        "matchblox-setup",
        JUST_IN_TIME,
        {"matchblox": YES, "matchblox-setup": NO},
        "Set up matchblox, in your own terminal. It shows each change first.",
        "Until then, it cannot tell when this harness waits for you.",
    ),
)
BY_ID = {step.id: step for step in STEPS}
