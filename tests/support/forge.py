"""A code host's API on loopback, for real gh. A bare repository holds its branches.

gh speaks only TLS to a host that is not local, and a push to a local host is no send. So this
server is gh's proxy: it answers each tunnel to the origin's host itself, and forwards nothing.
"""

import json
import re
import shlex
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.guarded import ORIGIN
from support.real import need

HOST, OWNER, NAME = ORIGIN.split("/")
_REPOSITORY = {
    "id": "R_1",
    "name": NAME,
    "owner": {"login": OWNER},
    "hasIssuesEnabled": True,
    "viewerPermission": "WRITE",
    "defaultBranchRef": {"name": "main"},
}


class Forge:
    """A test reads and changes `pulls` and `issues`. With `refusal`, each write fails."""

    def __init__(self, bare, env):
        self.bare, self._env = bare, env
        self.pulls, self.issues, self.refusal = [], [], None
        self.lock = threading.Lock()

    def git(self, *words):
        done = subprocess.run(["git", *words], cwd=self.bare, env=self._env, capture_output=True)
        return done.stdout.decode().strip() if done.returncode == 0 else None

    def add_issue(self, number, title, body):
        url = f"https://{ORIGIN}/issues/{number}"
        fields = {"number": number, "title": title, "body": body, "url": url, "state": "OPEN"}
        self.issues.append({"__typename": "Issue", **fields})

    def add_pull(self, **fields):
        number = 101 + len(self.pulls)
        owner, _, branch = fields["headRefName"].rpartition(":")
        pull = {
            "id": f"PR_{number}",
            "number": number,
            "url": f"https://{ORIGIN}/pull/{number}",
            "state": "OPEN",
            "isCrossRepository": bool(owner),
            "headRepositoryOwner": {"login": owner or OWNER},
            **fields,
            "headRefName": branch,
        }
        self.pulls.append(pull)
        return pull

    def merge(self, pull):
        """The button "Squash and merge", and then the one that deletes the branch."""
        base, head = pull["baseRefName"], pull["headRefName"]
        tree = self.git("merge-tree", "--write-tree", base, head)
        assert tree, f"{head} has a conflict with {base}"
        commit = self.git("commit-tree", "-p", base, "-m", pull["title"], tree)
        self.git("update-ref", f"refs/heads/{base}", commit)
        self.git("update-ref", "-d", f"refs/heads/{head}")
        pull["state"] = "MERGED"

    def _open(self, given):
        head, base = given["headRefName"], given["baseRefName"]
        if self.refusal:
            raise ValueError(self.refusal)
        if not self.git("rev-list", f"refs/heads/{base}..refs/heads/{head.rpartition(':')[2]}"):
            raise ValueError(f"No commits between {base} and {head}")
        pull = self.add_pull(
            **{k: given[k] for k in ("title", "body", "baseRefName", "headRefName")}
        )
        return {"createPullRequest": {"pullRequest": {"id": pull["id"], "url": pull["url"]}}}

    def _listed(self, given):
        branch = given.get("headBranch") or given.get("headRefName")
        states = given.get("state") or given.get("states") or ("OPEN", "CLOSED", "MERGED")
        rows = [
            p for p in self.pulls if p["state"] in states and branch in (None, p["headRefName"])
        ]
        return {"repository": {"pullRequests": {"totalCount": len(rows), "nodes": rows[::-1]}}}

    def _query(self, query, given):
        name = re.search(r"(?:query|mutation) (\w+)", query)[1]
        if "__type(" in query:  # gh asks an enterprise host which fields it has
            return {alias: {"fields": []} for alias in re.findall(r"(\w+): ?__type\(", query)}
        if name == "RepositoryInfo":
            return {"repository": _REPOSITORY}
        if name in ("PullRequestList", "PullRequestForBranch"):
            return self._listed(given)
        if name == "PullRequestCreate":
            return self._open(given["input"])
        if name == "IssueList":
            nodes = {"totalCount": len(self.issues), "nodes": self.issues}
            return {"repository": {"hasIssuesEnabled": True, "issues": nodes}}
        if name == "IssueByNumber":
            for issue in self.issues:
                if issue["number"] == given["number"]:
                    return {"repository": {"hasIssuesEnabled": True, "issue": issue}}
            raise ValueError(f"Could not resolve to an issue with the number of {given['number']}.")
        raise ValueError(f"The mock does not know {name}")

    def answer(self, method, path, body):
        if path == "/api/graphql":
            try:
                return 200, {"data": self._query(body["query"], body.get("variables") or {})}
            except ValueError as error:
                return 200, {"errors": [{"message": str(error)}]}
        for pull in self.pulls:
            if (method, path) == ("PATCH", f"/api/v3/repos/{OWNER}/{NAME}/pulls/{pull['number']}"):
                if self.refusal:
                    return 403, {"message": self.refusal}
                pull.update(body)
                return 200, pull
        return 404, {"message": "Not Found"}


def _handler(forge, tls):
    class Api(BaseHTTPRequestHandler):
        def body(self):
            raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            is_chunked = "Transfer-Encoding" in self.headers
            while is_chunked:
                size = int(self.rfile.readline(), 16)
                raw, is_chunked = raw + self.rfile.read(size + 2)[:-2], size > 0
            return json.loads(raw or "{}")

        def do_GET(self):
            body = self.body()
            with forge.lock:
                status, answer = forge.answer(self.command, self.path, body)
                raw = json.dumps(answer).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(raw)))
            self.end_headers()
            self.wfile.write(raw)

        do_POST = do_PATCH = do_GET

        def do_CONNECT(self):
            is_ours = self.path == f"{HOST}:443"
            self.send_response(200 if is_ours else 403)
            self.end_headers()
            if is_ours:
                with tls.wrap_socket(self.connection, server_side=True) as inner:
                    Api(inner, self.client_address, self.server)

        def log_message(self, *_):
            pass

    return Api


@contextmanager
def serving(bare, bin, env):
    """Put a gh in the folder `bin`. It is the real one, with a dummy token and this proxy."""
    gh, key, certificate = need("gh"), bare.parent / "forge.key", bare.parent / "forge.pem"
    words = ["req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]
    words += ["-subj", f"/CN={HOST}", "-addext", f"subjectAltName=DNS:{HOST}"]
    words += ["-keyout", key, "-out", certificate]
    subprocess.run([need("openssl"), *words], env=env, check=True, capture_output=True)
    tls, forge = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), Forge(bare, env)
    tls.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), _handler(forge, tls)) as server:
        settings = {
            "HTTPS_PROXY": f"http://127.0.0.1:{server.server_port}",
            "NO_PROXY": "localhost",
            "SSL_CERT_FILE": certificate,
            "GH_HOST": HOST,
            "GH_ENTERPRISE_TOKEN": "dummy",
            "GH_NO_UPDATE_NOTIFIER": 1,
            "DO_NOT_TRACK": 1,
        }
        start = shlex.join(["env", *(f"{name}={value}" for name, value in settings.items()), gh])
        (bin / "gh").write_text(f'#!/bin/sh\nexec {start} "$@"\n', "utf-8")
        (bin / "gh").chmod(0o755)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield forge
        finally:
            server.shutdown()
