"""What every family asks of a command: its options, its variables, and whether it only pretends."""

from __future__ import annotations

import os

from builder_core.guards.classifier.hosts import is_local, split_url
from builder_core.guards.classifier.send import Send
from builder_core.shell.command import Command, Word
from builder_core.shell.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection


class Call(Options):
    """A command with its options split. `valued` is a space-separated list."""

    def __init__(
        self, command: Command, valued: str = "", *, bundles: bool = False, in_order: bool = False
    ) -> None:
        self.valued = frozenset(valued.split())
        super().__init__(command.words[1:], self.valued, bundles=bundles, in_order=in_order)
        self.command = command

    def setting(self, sources: str) -> str | None:
        """The first that is set, of options and variables such as "-h --host $PGHOST"."""
        names = sources.split()
        given = self.value(*names)
        for name in names:
            if not given and name.startswith("$"):
                given = self.command.env.get(name[1:], os.environ.get(name[1:]))
        return given or None

    def is_on(self, flags: Collection[str]) -> bool:
        """Whether a flag is on. The last spelling wins, as in `--dry-run --dry-run=false`."""
        state = {name: value for name, value in self.pairs if name in flags}
        return any(
            not isinstance(value, Word) and (value or "").lower() not in _OFF
            for value in state.values()
        )

    @property
    def asks_for_help(self) -> bool:
        return self.has("--help", "-help", "--usage") or self.command.words[1:] in _HELP

    def folder(self) -> str:
        """The name of the folder that it runs in, which picks the project for many tools."""
        cwd = self.command.cwd
        return Word("?") if cwd is None else cwd.rpartition("/")[2] or "/"

    def send(
        self, kind: str, prefix: str, *pieces: str | None, why: str, exact: bool = True
    ) -> list[Send]:
        """One send to `prefix` and the pieces, joined by slashes."""
        known = [piece for piece in pieces if piece]
        exact = exact and bool(known) and not any(isinstance(piece, Word) for piece in known)
        stdin = self.command.stdin
        destination = prefix + ("/".join(map(spell, known)) or "?")
        return [Send(kind, destination, why, exact=exact, texts=(stdin,) if stdin else ())]


_OFF = ("false", "none", "0", "no")
_HELP = (["-h"], ["--version"], ["-version"], ["-V"], ["-?"], ["help"], ["version"])


def spell(place: str) -> str:
    """A place on one short line, with no credentials and no query."""
    scheme, found, rest = place.partition("://")
    if found:
        host, path = split_url("https://" + rest)
        place = ("" if scheme in ("http", "https") else scheme + found) + host + path.rstrip("/")
    return " ".join(place.split())[:200]


def host_of(address: str) -> str:
    """The host and port of a URL or of `user@host`. An unknown value stays a `Word`."""
    host = split_url(address)[0]
    if isinstance(address, Word) and ("$" in host or "`" in host or not host):
        return address if host == address.lower() else Word(host or "?")
    return host


def is_here(address: str) -> bool:
    """Whether an endpoint is loopback, a socket or a path."""
    if address.startswith(("/", "./", "../", "~/", "file:", "unix:", "npipe:")):
        return True
    host = split_url(address)[0]
    return is_local(host) or host.startswith((":", "host.docker.internal"))
