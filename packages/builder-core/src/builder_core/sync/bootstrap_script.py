"""Installs the builder plugin and the team's pack, as this repository pins them.

`builder sync` writes this file: edit "bootstrap" in builder.json. A harness runs it at two events.
You can run it too, with the harness's name alone. It needs only Python 3.9 and git.
"""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

SETTINGS: dict[str, Any] = json.loads(r"""{}""")
SCRIPT = Path(__file__).absolute()
ROOT = SCRIPT.parent.parent.resolve()
#: The harness's own time limit comes later, so there is time to say what failed.
SECONDS = {"session-start": 150, "prompt": 20}
#: What stands for the text in the shape of an answer.
SLOT = "@TEXT@"


class FailureError(Exception):
    """The text has the cause and the fix."""


def folder(variable: str, default: str) -> Path:
    value = os.path.expanduser(os.environ.get(variable, ""))
    return Path(value if os.path.isabs(value) else os.path.expanduser(default))


def read(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def place(source: str) -> str:
    """The host and the path. They are the same over https and ssh, and hold no password."""
    found = re.fullmatch(r"\w+://(?:[^/]*@)?([^/]+)/(.*)|(?:[^/]*@)?([^/:]+):(.*)", source)
    if not found:
        return os.path.realpath(source)
    host, path = found[1] or found[3], found[2] or found[4] or ""
    return f"{host}/{path.strip('/')}".lower().removesuffix(".git")


@cache
def run(command: tuple[str, ...], inside: Path, deadline: float) -> str:
    """A command's output. It has no terminal, so it cannot wait for a password."""
    env = {k: v for k, v in os.environ.items() if k not in SETTINGS["git_variables"]}
    if not shutil.which(command[0]):
        raise FailureError(f"{command[0]} is not on PATH. Add it.")
    with subprocess.Popen(
        command,
        cwd=inside,
        env={**env, "GIT_TERMINAL_PROMPT": "0"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as child:
        try:
            out, err = child.communicate(timeout=deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            out, err = "", "it took too long"
    if child.returncode != 0:
        said = " ".join("".join(c if c.isprintable() else " " for c in err or out).split())
        said = re.sub(r"://[^/ ]*@", "://", said)[:400].rstrip(".")
        raise FailureError(f"`{shlex.join(command)}` failed: {said}.")
    return out


class Bootstrap:
    def __init__(self, harness: str, event: str) -> None:
        self.name, self.harness = harness, SETTINGS["harnesses"][harness]
        self.deadline = time.monotonic() + SECONDS.get(event, SECONDS["session-start"])
        self.config = folder(*self.harness["config_folder"])
        self.files = [self.config / name for name in self.harness["user_files"]]
        self.files += [ROOT / name for name in self.harness["project_files"]]
        self.is_held = os.path.lexists(ROOT / ".builder" / "hold")
        self.cache = folder("XDG_CACHE_HOME", "~/.cache") / "builder" / "bootstrap"
        key = json.dumps([harness, str(ROOT), str(self.config), SETTINGS["pin"]])
        self.passed = self.cache / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.passed"
        self.failed = self.passed.with_suffix(".failed")

    def stamp(self) -> str:
        """While this stays the same, so does the result of a check."""
        stats = [path.stat() if path.exists() else None for path in self.files]
        return repr([self.is_held, [stat and (stat.st_mtime_ns, stat.st_size) for stat in stats]])

    def lock(self) -> None:
        """One install at a time. The end of this process frees the lock."""
        for level in (self.cache.parent, self.cache):
            level.mkdir(0o700, parents=True, exist_ok=True)
        descriptor = os.open(self.cache / f"{self.name}.lock", os.O_CREAT | os.O_RDWR, 0o600)
        while time.monotonic() < self.deadline:
            with suppress(BlockingIOError):
                return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            time.sleep(0.05)
        raise FailureError("Another session is installing it. Wait for that.")

    def git_folder(self) -> Path:
        common = run(("git", "rev-parse", "--git-common-dir"), ROOT, self.deadline)
        return (ROOT / common.rstrip("\n")).resolve()

    def is_disabled(self) -> bool:
        return any(re.search(self.harness["disabled"], read(file)) for file in self.files)

    def is_off(self) -> bool:
        """Whether the person ran `builder off`, here or everywhere."""
        state = folder("BUILDER_HOME", str(folder("XDG_CONFIG_HOME", "~/.config") / "builder"))
        scopes = {read(path).rstrip("\n") for path in state.glob("off/*")}
        here = ROOT
        with suppress(FailureError):
            if scopes:
                here = self.git_folder()
        return bool(scopes & {"everywhere", str(here).removesuffix("/.git")})

    def rows(self, listing: str) -> list[dict[str, Any]]:
        command, wanted = self.harness[listing]
        try:
            answer = json.loads(run(tuple(command), ROOT, self.deadline))
            lists = answer.values() if isinstance(answer, dict) else [answer]
            rows = [row for part in lists if isinstance(part, list) for row in part]
            return [row for row in rows if wanted.items() <= row.items()]
        except (ValueError, AttributeError):
            raise FailureError(f"`{shlex.join(command)}` gave no list. Update it.") from None
        except FailureError as error:
            raise FailureError(f"{error} If the marketplace is damaged, {self.drop()}") from None

    def drop(self) -> str:
        return f"run `{shlex.join(self.harness['remove'])}`."

    def source(self) -> str | None:
        """Where the marketplace with builder's name comes from, if there is one."""
        for row in self.rows("marketplaces"):
            for form in self.harness["sources"]:
                with suppress(KeyError):
                    return place(form.format_map(row))
            return "an unknown source"
        return None

    def plugins(self) -> list[dict[str, Any]]:
        rows, key = self.rows("plugins"), self.harness["project_key"]
        return [row for row in rows if os.path.realpath(row.get(key, ROOT)) == str(ROOT)]

    def check(self) -> str | None:
        """With no network: what to tell the person, or None if an install is due."""
        url, _, version = SETTINGS["pin"]
        is_switched_off = self.is_disabled()
        if self.is_off():
            return ""
        # An editor or a desktop app can run the harness from a place that is not on PATH.
        if not shutil.which(self.harness["remove"][0]):
            copies = [path.name for path in self.config.glob(self.harness["copies"])]
            if is_switched_off or version in copies or (copies and self.is_held):
                return ""
            raise FailureError(f"{self.harness['remove'][0]} is not on PATH. Add it.")
        plugins = self.plugins()
        if not any(row.get("enabled") for row in plugins) and (plugins or is_switched_off):
            return ""
        own = folder("XDG_DATA_HOME", "~/.local/share") / "builder" / "plugins" / self.name
        source = self.source()
        if source not in (None, place(url), place(str(own))):
            raise FailureError(
                f"Your marketplace named builder comes from {source}, not from {place(url)}. "
                f"To give it up, {self.drop()}"
            )
        if not plugins:
            return None
        if self.is_held or any(row.get("version") == version for row in plugins):
            return ""
        if source == place(str(own)):
            return (
                f"This repository pins builder {version}, and `builder install` gave you "
                f"{plugins[0].get('version')}. To follow the pin, {self.drop()}"
            )
        return None

    def probe(self, scratch: Path) -> None:
        """An upgrade starts with a removal, so first make sure that the pin can be had."""
        url, ref, version = SETTINGS["pin"]
        run(("git", "init", "--quiet", "--template="), scratch, self.deadline)
        manifest = f"FETCH_HEAD:{self.harness['manifest']}"
        try:
            run(("git", "fetch", "--quiet", "--depth=1", "--", url, ref), scratch, self.deadline)
            found = json.loads(run(("git", "show", manifest), scratch, self.deadline))["version"]
        except (FailureError, ValueError, KeyError, TypeError) as error:
            cause = error if isinstance(error, FailureError) else "Its manifest has no version."
            raise FailureError(
                f'{cause} Check your network, your access to that repository, and "bootstrap" '
                "in builder.json."
            ) from None
        if found != version:
            raise FailureError(f'{ref} has version {found!r}. Correct "bootstrap" in builder.json.')

    def install(self) -> str:
        steps = [self.harness["remove"]] if self.source() else []
        self.config.mkdir(0o700, parents=True, exist_ok=True)
        # Outside the repository, a harness's command cannot change one of its files.
        with TemporaryDirectory() as scratch:
            self.probe(Path(scratch))
            for command in steps + self.harness["install"]:
                run(tuple(command), Path(scratch), self.deadline)
        run.cache_clear()
        if self.check() is None:
            raise FailureError("The harness does not list it after the install. Update that.")
        return (
            f"builder {SETTINGS['pin'][2]} is installed, but this session can lack its guards. "
            f"Your step: {self.harness['left']}"
        )

    def settle(self, *, may_install: bool) -> str:
        self.lock()
        said = self.check()
        if said is None and not may_install:
            raise FailureError(read(self.failed))
        if said is None:
            self.failed.write_text("The last install did not end.", "utf-8")
            said = self.install()
        if not self.is_off():
            self.passed.write_text(self.stamp(), "utf-8")
        self.failed.unlink(missing_ok=True)
        return said

    def pack(self) -> str:
        """Give a new clone the committed revision of the team's pack. No failure stops a prompt."""
        if not re.search(r'"pack"\s*:', read(ROOT / ".builder" / "sync.json")):
            return ""
        command = ("builder", "team", "install", "--locked")
        try:
            has_one = (self.git_folder() / "builder" / "team" / "adoptions.jsonl").exists()
            if has_one or self.is_off() or self.is_disabled():
                return ""
            if not shutil.which(command[0]):
                raise FailureError(f"Install builder's package, then run `{shlex.join(command)}`.")
            run(command, ROOT, self.deadline)
        except (FailureError, OSError) as error:
            return f"The team's pack is not ready in this clone. {error}"
        return "The team's pack and the git gates are installed. A new session has all of the pack."

    def answer(self, event: str) -> tuple[str, bool]:
        """The text for the person, and whether all is well."""
        if event == "prompt" and not self.failed.exists():
            return "", True
        if event == "session-start" and read(self.passed) == self.stamp():
            return "", True
        try:
            return self.settle(may_install=event != "prompt"), True
        except (FailureError, OSError) as error:
            cause = str(error) if isinstance(error, FailureError) else f"{error}. Correct that."
        with suppress(OSError):
            self.passed.unlink(missing_ok=True)
            self.failed.write_text(cause, "utf-8", "replace")
        again = shlex.join(["python3", str(SCRIPT), self.name])
        return (
            f"This repository needs builder {SETTINGS['pin'][2]}, which is not ready. {cause}\n"
            f"Then start a new session, or run this in a terminal: {again}\n"
            "To work without it, start with BUILDER_BOOTSTRAP=off."
        ), False


def is_due(harness: dict[str, Any]) -> bool:
    """Other harnesses can run this one's hooks. A compaction is in the middle of the work."""
    fields = {}
    with suppress(ValueError, TypeError):
        fields = dict(json.loads(sys.stdin.buffer.read()))
    session, marker = fields.get("session_id"), harness["marker"]
    if marker and (marker not in os.environ or os.getenv(harness["session"], session) != session):
        return False
    is_off = os.environ.get("BUILDER_BOOTSTRAP", "").strip().lower() in ("off", "0", "false")
    return not is_off and fields.get("source") != "compact"


def main(name: str = "", event: str = "", *_: str) -> int:
    harness = SETTINGS["harnesses"].get(name)
    if harness is None or event not in ("", *SECONDS):
        print(f"Give one harness's name: {', '.join(SETTINGS['harnesses'])}.", file=sys.stderr)
        return 2
    if event and not is_due(harness):
        return 0
    bootstrap = Bootstrap(name, event)
    text, is_well = bootstrap.answer(event)
    if is_well and event != "prompt":
        text = f"{text}\n{bootstrap.pack()}".strip()
    if not event:
        print(text or "Nothing to do.", file=sys.stdout if is_well else sys.stderr)
        return 0 if is_well else 1
    if text and not (event == "prompt" and is_well):
        print(harness["answers"][event].replace(SLOT, json.dumps(text)[1:-1]))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
