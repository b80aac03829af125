"""Find the family that knows a call, and ask it what the call sends."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.basics.shell.command import Command
    from builder_core.habits.guards.classifier.send import Send

#: The programs of each module in `families/`.
FAMILIES = {
    "git": "git",
    "forge": "gh glab hub tea",
    "http": "curl wget http https xh xhs curlie httpie grpcurl",
}
_INDEX = {program: family for family, names in FAMILIES.items() for program in names.split()}


def of_command(command: Command) -> list[Send]:
    family = _INDEX.get(command.program)
    if family is None:
        return []
    module = __import__(f"{__package__}.families.{family}", fromlist=["sends"])
    found: list[Send] = module.sends(command)
    return found


def of_mcp(server: str, tool: str, arguments: dict[str, object]) -> list[Send]:
    return []
