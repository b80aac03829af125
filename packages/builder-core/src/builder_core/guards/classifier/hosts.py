"""Hosts and URLs: which are this machine, and one spelling for each."""

from __future__ import annotations


def split_url(url: str) -> tuple[str, str]:
    """The lower-case host with its port, and the path. The scheme can be absent.

    Credentials, the query and the fragment are dropped.
    """
    scheme, found, rest = url.partition("://")
    if not found or not scheme.replace("+", "").replace("-", "").isalnum():
        rest = url
    authority, slash, path = rest.partition("#")[0].partition("?")[0].partition("/")
    return authority.rpartition("@")[2].lower(), slash + path


def is_local(host: str) -> bool:
    """Whether a host, with or without a user and a port, is loopback."""
    host = host.rpartition("@")[2].lower()
    if host.startswith("["):
        host = host[1:].partition("]")[0]
    elif not host.startswith(":"):  # a port can hold a colon too, as in ${PORT:-3000}
        host = host.partition(":")[0]
    host = host.rstrip(".")
    numbers = host.split(".")
    if numbers[0] == "127" and len(numbers) > 1 and all(map(str.isdecimal, numbers)):
        return True
    return host in ("localhost", "::1", "::", "0.0.0.0") or host.endswith(".localhost")
