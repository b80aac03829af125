"""How an adapter describes a setup step for its harness."""

from __future__ import annotations

GSTACK_CLONE = "git clone --single-branch --depth 1 https://github.com/garrytan/gstack.git"
GSTACK_SOURCE = "the README of garrytan/gstack"
SUPERPOWERS_SOURCE = "the README of obra/superpowers"
MATCHBLOX_SOURCE = "the README and the setup command of blox-eng/matchblox"


class Companion:
    def __init__(
        self,
        command: str,
        source: str,
        signs: tuple[tuple[str, str], ...] = (),
        *,
        can_hide: bool = False,
    ) -> None:
        self.command = command
        self.source = source
        #: The step is done if one of these paths holds its text. Empty text needs only the path.
        self.signs = signs
        #: The step can be done with no sign on this machine.
        self.can_hide = can_hide


def gstack_for(host: str) -> Companion:
    """gstack's setup needs the flag: with none, it installs for its default host."""
    command = f"{GSTACK_CLONE} ~/gstack && cd ~/gstack && ./setup --host {host}"
    return Companion(command, GSTACK_SOURCE)
