"""The setup steps that have a verified command for Claude Code."""

from __future__ import annotations

import os

from builder_claude.adapter import config_folder
from builder_core.harness import companions as known
from builder_core.harness import shell_word
from builder_core.harness.companions import Companion

REQUEST_WORDS: tuple[str, ...] = ()
SERVICE_WORDS = frozenset({"mcp", "plugin", "daemon", "--chrome-native-host"})

_COMPACTION_VARIABLES = ("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE")


def older_state_folder() -> str | None:
    return config_folder()


def companions(project: str) -> dict[str, Companion]:
    config = config_folder()
    shared = [os.path.join(project, ".claude", n) for n in ("settings.json", "settings.local.json")]
    settings = [os.path.join(config, "settings.json"), *shared]
    gstack = "~/.claude/skills/gstack"
    if os.environ.get("CLAUDE_CONFIG_DIR"):
        gstack = shell_word(os.path.join(config, "skills", "gstack"))
    compaction = [
        (p, key) for p in settings for key in ("autoCompactWindow", *_COMPACTION_VARIABLES)
    ]
    if any(map(os.environ.get, _COMPACTION_VARIABLES)):
        compaction = [(project, "")]  # the variable is the sign, so any path that exists serves
    return {
        "superpowers": Companion(
            "/plugin install superpowers@claude-plugins-official",
            known.SUPERPOWERS_SOURCE,
            tuple(
                (p, '"superpowers@')
                for p in (f"{config}/plugins/installed_plugins.json", *settings)
            ),
        ),
        "gstack": Companion(
            f"{known.GSTACK_CLONE} {gstack} && cd {gstack} && ./setup", known.GSTACK_SOURCE
        ),
        "matchblox-setup": Companion(
            "matchblox setup", known.MATCHBLOX_SOURCE, ((settings[0], "matchblox"),)
        ),
        "autocompact": Companion(
            "/autocompact 400k", "a run of that command in Claude Code 2.1.358", tuple(compaction)
        ),
    }
