"""One request of any HTTP client, and what it sends."""

from __future__ import annotations

import os

from builder_core.guards.classifier import arguments, hosts
from builder_core.guards.classifier.http import reads
from builder_core.guards.classifier.send import Send
from builder_core.shell.command import Command, Word

_COPY_SCHEMES = ("ftp", "ftps", "sftp", "scp", "tftp", "smb", "smbs")
_DEFAULT_PORTS = {"http": ":80", "https": ":443", "ftp": ":21", "sftp": ":22", "scp": ":22"}
_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")
#: On these, each part of the path from this place on is a secret, whatever it looks like.
_SECRET_FROM = {"hooks.slack.com": 4, "hooks.zapier.com": 4, "hc-ping.com": 1}


class Request:
    def __init__(self, command: Command, method: str, urls: list[str]) -> None:
        self.command = command
        self.method = method
        self.urls = urls
        self.headers: list[str] = []
        #: The parts of the body that the command shows, and the files that hold the others.
        self.bodies: list[str] = []
        self.files: list[str] = []
        #: GraphQL documents that the command gives outside of JSON.
        self.queries: list[str] = []
        #: False if an option can move the request to another place.
        self.exact = True

    def sends(self) -> list[Send]:
        method = self.method.upper()
        for header in self.headers:
            name, _, value = header.partition(":")
            if name.lower() in _OVERRIDES and method in ("GET", "POST"):
                method = method if value.strip().upper() == "GET" else value.strip().upper()
        if method in reads.READ_METHODS:
            return []
        urls = [url for url in self.urls if not is_local(url)]
        if method == "POST":
            urls = [url for url in urls if not reads.is_search(*hosts.split_url(url))]
        if not urls or (method == "POST" and self._is_query()):
            return []
        files = arguments.body_files(self.command, self.files)
        shown = method if method.isalpha() and len(method) < 12 else "writing"
        why = f"{self.command.program} makes a {shown} request"
        found = [
            Send(
                "copy" if scheme(url) in _COPY_SCHEMES else "http",
                destination(url),
                why,
                exact=self.exact and is_exact(url),
                files=files,
            )
            for url in urls
        ]
        for send, url in zip(found, urls):
            if self.exact:
                self._mark(send, method, url)
        return found

    def _mark(self, send: Send, method: str, url: str) -> None:
        """Name the routine act of a request to a code host's API."""
        host, path = hosts.split_url(url)
        parts = [part for part in path.split("/") if part]
        if host == "api.github.com":
            host = "github.com"
        elif parts[:1] == ["api"]:
            parts = parts[2:] if parts[1:2] in (["v3"], ["v4"]) else parts[1:]
        else:
            return
        size = {"repos": 3, "projects": 2, "graphql": 1}.get("".join(parts[:1]))
        if size is None:
            return
        from builder_core.guards.classifier.forge import routine

        bodies = [*self.bodies, *routine.file_texts(self.command, self.files)]
        shown = routine.json_fields(bodies[0]) if len(bodies) == 1 else None
        pairs = [pair.partition("=") for body in bodies for pair in body.split("&")]
        form: dict[str, object] = {name: value for name, _, value in pairs}
        fields = form if shown is None else shown
        if size == 1:
            queries = [query for body in bodies for query in reads.json_queries(body)]
            act = routine.of_documents(self.queries + queries)
            place = routine.folder_place("gh", self.command.cwd, host) if act else ""
        else:
            is_whole = shown is not None and not self.files and "?" not in url
            act = routine.of_request(method, parts[size:], fields, is_whole=is_whole)
            place = "/".join([host, *parts[1:size]]).replace("%2F", "/").replace("%2f", "/")
            place = "" if any(mark in place for mark in "$`{[*") else place
        routine.mark(send, act, place, routine.texts_in(fields))

    def _is_query(self) -> bool:
        if len(self.files) > 1:
            return False
        texts = [arguments.file_text(self.command, n, self.command.cwd) for n in self.files]
        bodies = [*self.bodies, *(text or "" for text in texts)]
        if any(
            h.lower().replace(" ", "") == "content-type:application/graphql" for h in self.headers
        ):
            return reads.only_query(bodies)
        found = [query for body in bodies for query in reads.json_queries(body)]
        return reads.only_query(self.queries + found)


def scheme(url: str) -> str:
    name, found, _ = url.partition("://")
    return name.lower() if found else "ftp" if url.startswith("ftp.") else "http"


def is_local(url: str) -> bool:
    if scheme(url) in ("file", "unix", "http+unix") or url.startswith("file:/"):
        return True
    return hosts.is_local(hosts.split_url(url)[0])


def is_exact(url: str) -> bool:
    """A value that is not known does no harm in the query or the credentials."""
    place = "".join(hosts.split_url(url))
    if isinstance(url, Word) and (any(m in place for m in "$`*") or url.startswith(("$", "`"))):
        return False
    return bool(place) and "{" not in place and "[" not in place[1:]


def destination(url: str) -> str:
    host, path = hosts.split_url(url)
    if isinstance(url, Word) and url.startswith(("$", "`")) and "@" not in url:
        host = url[: len(host)]  # a variable's name keeps its letter case
    host = host.removesuffix(_DEFAULT_PORTS.get(scheme(url), "")).rstrip(".")
    # Clients resolve `..`, so a rule for one folder must not cover the way out of it.
    parts = os.path.normpath("/" + path.strip("/")).rstrip("/").split("/")
    start = _SECRET_FROM.get(host, len(parts))
    shown = (_masked(p) if n >= start or _is_secret(p) else p for n, p in enumerate(parts))
    return host + "/".join(shown) or "unknown"


def _is_secret(part: str) -> bool:
    if len(part) < 16 or "$" in part:
        return False
    bare = part.replace("-", "")
    if len(bare) >= 32 and not bare.lower().strip("0123456789abcdef"):
        return True
    runs = "".join(letter if letter.isalnum() else " " for letter in part).split()
    return any(map(_is_random, runs)) or (len(part) >= 32 and _is_random("".join(runs), 4))


def _is_random(run: str, least_capitals: int = 0) -> bool:
    """A name has few digits and few capitals, and a number has no letters."""
    capitals, digits = sum(map(str.isupper, run)), sum(map(str.isdigit, run))
    if len(run) < 16 or digits == len(run) or capitals < least_capitals:
        return False
    return digits >= 2 or capitals * 3 >= len(run)


def _masked(part: str) -> str:
    import hashlib

    return "***" + hashlib.sha256(part.encode("utf-8", "replace")).hexdigest()[:8]
