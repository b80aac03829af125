"""A person's machine in a temporary folder: a cleared environment, a home and a repository."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from builder_core.harness import registry

ROOT = Path(__file__).resolve().parents[2]
#: Each adapter package, and those that have a plugin.
ADAPTERS = registry.names()
HARNESSES = list(filter(registry.has_plugin, ADAPTERS))


def payloads(harness, kind="*"):
    return sorted((ROOT / f"packages/builder-{harness}/tests/payloads").glob(f"{kind}/*.json"))


def facts(harness):
    """What the shared tests must know of a harness, and its adapter does not say."""
    return json.loads((ROOT / f"packages/builder-{harness}/tests/facts.json").read_bytes())


def filled(fact, **values):
    """A fact with a value in place of each text that is `$name`."""
    if isinstance(fact, dict):
        return {key: filled(part, **values) for key, part in fact.items()}
    if isinstance(fact, list):
        return [filled(part, **values) for part in fact]
    return values[fact[1:]] if isinstance(fact, str) and fact.startswith("$") else fact


def payload(harness, kind, name):
    (path,) = (path for path in payloads(harness, kind) if path.stem == name)
    return json.loads(path.read_text("utf-8"))


def context(output):
    """The text that the agent gets from a hook's output, in any harness's shape."""
    if not output.startswith("{"):
        return output.strip()
    answer = json.loads(output)
    nested = answer.get("hookSpecificOutput", {})
    return nested.get("additionalContext") or answer.get("additional_context", "")


class Machine:
    def __init__(self, root):
        self.root = root
        self.home, self.repo, self.bin = root / "home", root / "repo", root / "bin"
        self.state = self.home / ".config" / "builder"
        self.ledger = self.state / "ledger.db"
        self.launcher = ROOT / "bin" / "builder"
        for folder in (self.home, self.bin):
            folder.mkdir()
        (self.bin / "python3").symlink_to(os.path.realpath(sys.executable))
        self.write(self.home / ".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.new_repo("repo")

    def run(self, *command, stdin=b"", cwd=None, env=None, timeout=120):
        """A value of None in `env` removes that variable."""
        merged = {k: str(v) for k, v in {**self.env, **(env or {})}.items() if v is not None}
        result = subprocess.run(
            [str(word) for word in command],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            cwd=cwd or self.repo,
            env=merged,
            capture_output=True,
            timeout=timeout,
        )
        result.stdout = result.stdout.decode("utf-8", "replace")
        result.stderr = result.stderr.decode("utf-8", "replace")
        return result

    def git(self, *words, cwd=None):
        result = self.run("git", *words, cwd=cwd)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def new_repo(self, name):
        folder = self.root / name
        folder.mkdir()
        self.git("init", "-q", "-b", "main", cwd=folder)
        self.git("commit", "-q", "--allow-empty", "-m", f"chore: start {name}", cwd=folder)
        return folder

    def write(self, path, content):
        path = self.repo / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def program(self, name, script):
        """Put a shell script on PATH."""
        self.write(self.bin / name, f"#!/bin/sh\n{script}\n").chmod(0o755)

    def builder(self, *words, code=0, **options):
        """Run the launcher, as a plugin copy does."""
        return _checked(self.run(self.launcher, *words, **options), code)

    def tooling(self, *words, code=0, **options):
        """Run the command of the Python package."""
        return _checked(self.run(sys.executable, "-m", "builder_core", *words, **options), code)

    def json(self, *words, **options):
        return json.loads(self.builder(*words, "--json", **options).stdout)

    def hook(self, kind, harness="claude", fields=None, **options):
        fields = {"session_id": "s1", "cwd": str(self.repo), **(fields or {})}
        options.setdefault("stdin", json.dumps(fields))
        return self.builder("hook", kind, "--harness", harness, **options).stdout

    def start_text(self, harness="claude", fields=None, **options):
        return context(self.hook("session-start", harness, fields, **options))

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.ledger)) as db, db:
            return db.execute(statement, values).fetchall()

    @contextmanager
    def sandbox(self):
        """Commands in the block cannot make or open the ledger, as in a harness's sandbox."""
        self.env["BUILDER_HOME"] = "/dev/null/builder"
        yield
        del self.env["BUILDER_HOME"]

    def failures(self):
        log = self.state / "hooks.log"
        return log.read_text("utf-8").splitlines() if log.exists() else []


def _checked(result, code):
    assert "Traceback" not in result.stderr, result.stderr
    assert "unexpected error" not in result.stderr, result.stderr
    assert result.returncode == code, result.stdout + result.stderr
    return result


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path.resolve())


def commit(machine, cwd=None):
    machine.git("add", "-A", cwd=cwd)
    machine.git("commit", "-q", "--allow-empty", "-m", "chore: save", cwd=cwd)
