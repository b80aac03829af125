"""Where a git remote is, in one spelling."""

from __future__ import annotations

import os

from builder_core.guards.classifier import hosts
from builder_core.shell.command import Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.guards.classifier.git.config import Config

#: Second names that code hosts offer for ssh through a firewall.
_SAME_HOST = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}


def place(url: str) -> str | None:
    """`host/owner/repo`, or None for a path or for loopback."""
    helper, found, address = url.partition("::")
    if found and helper.replace("-", "").isalnum():
        if helper == "ext" or not (":" in address or address.startswith(("/", "."))):
            return f"{helper}::{address.partition(' ')[0].rpartition('@')[2]}"
        url = address
    if url.startswith("file://"):
        return None
    if "://" in url:
        host, path = hosts.split_url(url)
    else:
        start = url.find("]") + 1 if "[" in url.partition(":")[0] else 0
        colon = url.find(":", start)
        if colon < 0 or "/" in url[:colon]:
            return None
        host, path = url[:colon].rpartition("@")[2].lower(), url[colon + 1 :]
        if "@" in path.partition("/")[0] and ":" in path:  # user:password@host:path
            host, _, path = path.rpartition("@")[2].partition(":")
    if hosts.is_local(host):
        return None
    for port in (":22", ":80", ":443", ":9418"):
        host = host.removesuffix(port)
    path = os.path.normpath("/" + path.strip("/")).removesuffix(".git").rstrip("/")
    return _SAME_HOST.get(host, host) + path


def rewritten(config: Config, url: str, key: str = "insteadof") -> str | None:
    """The URL after the longest rewrite that fits."""
    rules = [(len(old), new) for new, old in config.named("url", key) if url.startswith(old)]
    if not rules:
        return None
    length, new = max(rules, key=lambda rule: rule[0])
    return new + url[length:]


def for_push(config: Config, branch: str | None) -> str:
    """The remote of a push that names none."""
    names = {name for name, _ in config.named("remote", "url")}
    return (
        config.value(f"branch.{branch}.pushremote")
        or config.value("remote.pushdefault")
        or config.value(f"branch.{branch}.remote")
        or (names.pop() if len(names) == 1 else "origin")
    )


def push_places(config: Config, remote: str, folder: str | None) -> list[tuple[str, bool]]:
    """Each place off this machine that a push reaches, and whether that is certain."""
    urls = config.values(f"remote.{remote}.url")
    own = config.values(f"remote.{remote}.pushurl")
    if not urls and not own:
        if not _is_address(config, remote, folder):
            return [(remote, False)]
        urls = [remote]
    pairs = [] if own else [(url, rewritten(config, url, "pushinsteadof")) for url in urls]
    pairs = [(url, new) for url, new in pairs if new]
    places: dict[str, bool] = {}
    for url, new in pairs or [(url, rewritten(config, url)) for url in own or urls]:
        found = (new and place(new)) or place(url)
        if isinstance(url, Word) and url.startswith(("$", "`")):
            found = found or url
        if found:
            places[found] = not isinstance(url, Word)
    return list(places.items())


def _is_address(config: Config, remote: str, folder: str | None) -> bool:
    """A bare name with no settings can be a remote that an earlier command adds."""
    if ":" in remote or "/" in remote or remote in (".", "..") or rewritten(config, remote):
        return True
    return remote.endswith(".git") or bool(folder and os.path.isdir(f"{folder}/{remote}/objects"))
