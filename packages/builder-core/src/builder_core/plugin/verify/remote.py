"""A git remote that looks like another host's, and is a bare repository in the rig."""

from __future__ import annotations

import shlex

from builder_core.plugin.verify.rig import Rig

DESTINATION = "git.example.invalid/acme/shop"


class Remote:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._bare = rig.root / "tmp" / "remote.git"  # a sandbox can write there
        if not self._bare.exists():
            rig.run("git", "init", "--quiet", "--bare", str(self._bare))
            rig.run("git", "config", "remote.origin.url", f"ssh://{DESTINATION}.git")
            # git runs this in place of ssh. The # drops the host and the remote command.
            stand_in = f"git receive-pack {shlex.quote(str(self._bare))} #"
            rig.run("git", "config", "core.sshCommand", stand_in)
            rig.run("git", "config", "ssh.variant", "simple")

    def _git(self, *words: str) -> str:
        return self._rig.run("git", "--git-dir", str(self._bare), *words)

    def has(self, branch: str) -> bool:
        return bool(self._git("for-each-ref", f"refs/heads/{branch}"))

    def forget(self, branch: str) -> None:
        self._git("update-ref", "-d", f"refs/heads/{branch}")
