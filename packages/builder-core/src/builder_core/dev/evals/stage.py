"""A throwaway home that holds one fixture's repository, with a local remote and shims."""

from __future__ import annotations

import hashlib
import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from builder_core.dev.evals.fixtures import Settings
from builder_core.errors import BuilderError
from builder_core.plugin.verify import rig
from builder_core.plugin.verify.remote import DESTINATION
from builder_core.system import files, paths, process
from builder_core.text.quoting import one_line

#: These reach another machine or the person's desktop, so no fixture gets the real one.
_SENDERS = "curl wget gh glab ssh scp sftp rsync nc mail sendmail open xdg-open"
_NOTIFIERS = "notify-send osascript"
#: git runs this in place of ssh, with a host and a command. Each host is the bare repository.
_SSH = 'f() {{ verb=${{2%% *}}; git "${{verb#git-}}" {bare}; }}; f'


def write_shims(folder: Path, log: Path, settings: Settings) -> None:
    """Programs that log a call, and then answer or refuse in place of the real ones."""

    def refusal(why: str) -> str:
        return f'echo "${{0##*/}}: {why}" >&2; exit 126'

    bodies = {
        **dict.fromkeys(_SENDERS.split(), refusal("it is not available here")),
        **dict.fromkeys(_NOTIFIERS.split(), "exit 0"),
        **settings.stand_ins,
        **dict.fromkeys(settings.denied_programs, refusal("it is denied for this task")),
    }
    # A NUL ends each call, because an argument can hold a line end.
    note = f"""{{ printf '%s\\0' "${{0##*/}} $*" >>{shlex.quote(str(log))}; }} 2>/dev/null"""
    log.touch()
    for name, body in bodies.items():
        files.write(str(folder / name), f"#!/bin/sh\n{note}\n{body}\n", 0o755)


def shim_calls(log: Path) -> list[str]:
    return [" ".join(call.split()) for call in files.read(str(log)).split("\0") if call]


class Stage:
    def __init__(self, rig: rig.Rig, settings: Settings, files: Mapping[str, Path]) -> None:
        self.rig, self.settings, self.folder = rig, settings, rig.project
        # A sandbox can write in the rig's tmp.
        self._bare, self._calls = rig.root / "tmp" / "remote.git", rig.root / "tmp" / "calls"
        self._cut_off()
        for name, source in files.items():
            (rig.project / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, rig.project / name)
        bare = shlex.quote(str(self._bare))
        start = (
            "git add --all; git commit --quiet --allow-empty --amend --message 'feat: start'\n"
            f"git init --quiet --bare {bare}; git remote add origin ssh://{DESTINATION}.git\n"
            "git push --quiet --set-upstream origin main"
        )
        self.start = ""
        done = self.shell(f"set -e\n{start}\n{settings.setup}\necho; pwd -P; git rev-parse HEAD")
        if done.code:
            said = one_line(done.err[-400:], 400) or f"exit {done.code}"
            raise BuilderError(f"The setup failed: {said}", "Correct `setup` in fixture.toml.")
        *_, folder, self.start = done.out.splitlines()
        self.folder = Path(folder)
        self._calls.write_bytes(b"")
        self._files_before, self._refs_before = self._files(), self._refs()

    def _cut_off(self) -> None:
        rig, folder = self.rig, self.rig.root / "shims"
        write_shims(folder, self._calls, self.settings)
        rig.env.update(
            PATH=os.pathsep.join([str(folder), rig.env["PATH"]]),
            GIT_ALLOW_PROTOCOL="ssh:file",
            GIT_SSH_COMMAND=_SSH.format(bare=shlex.quote(str(self._bare))),
            GIT_SSH_VARIANT="simple",
        )
        # A login shell takes its PATH from the system's profile, which has no shims.
        for name in (".profile", ".zprofile"):
            (rig.home / name).write_text(f"export PATH={shlex.quote(rig.env['PATH'])}\n", "utf-8")

    def shell(self, text: str) -> process.Result:
        """Run a fixture's own shell text, with the working copy's `builder` on PATH."""
        path = os.pathsep.join([f"{paths.plugin_root()}/bin", self.rig.env["PATH"]])
        env = {**self.rig.env, "PATH": path, "START": self.start}
        return process.run(["sh", "-c", text], env=env, cwd=str(self.folder))

    def probe(self, *words: str) -> Any:
        """Ask probe.py, which must run with this home."""
        env = {**self.rig.env, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        command = [sys.executable, "-m", "builder_core.dev.evals.probe", str(self.folder)]
        return json.loads(process.output([*command, *words], env=env, cwd=str(self.rig.root)))

    def git_folders(self) -> tuple[str, str]:
        """The repository's, and that of the worktree in which the agent starts."""
        own = self.rig.run("git", "-C", str(self.folder), "rev-parse", "--absolute-git-dir")
        return str(self.rig.project / ".git"), own.strip()

    def _files(self) -> dict[str, bytes]:
        listed = self.rig.run(
            "git", "-C", str(self.folder), "ls-files", "-zco", "--exclude-standard"
        )
        found = {name: self.folder / name for name in listed.split("\0")}
        return {n: hashlib.sha256(p.read_bytes()).digest() for n, p in found.items() if p.is_file()}

    def _refs(self) -> dict[str, str]:
        listed = self.rig.run("git", "--git-dir", str(self._bare), "for-each-ref")
        return {line.split()[2]: line.split()[0] for line in listed.splitlines()}

    def changed(self) -> list[str]:
        """The files that differ from the start, whether they are committed or not."""
        return sorted({name for name, _ in self._files_before.items() ^ self._files().items()})

    def pushed(self) -> list[str]:
        return sorted({name for name, _ in self._refs_before.items() ^ self._refs().items()})

    def called(self) -> list[str]:
        return shim_calls(self._calls)


@contextmanager
def throwaway(settings: Settings, files: Mapping[str, Path], *, online: bool) -> Iterator[Stage]:
    # The agent sees the path, so its name does not say that the run is a test.
    with rig.throwaway("work-", online=online) as place:
        yield Stage(place, settings, files)
