"""A throwaway home and repository, in which real harnesses run against the scripted model."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.contract import Adapter
from builder_core.harness.runner import Say, Shell, Turn
from builder_core.plugin.verify import network
from builder_core.plugin.verify.model import SUMMARY, Model, Request
from builder_core.system import paths, process

#: Sandboxes leave /tmp writable, so a home there would hide each denial.
_PARENT = "/var/tmp"
_GIT_CONFIG = (
    "[user]\nname = verify\nemail = verify@example.invalid\n[init]\ndefaultBranch = main\n"
)


class NoPeerError(Exception):
    """A check needs a second harness, and there is none."""


class Rig:
    """Nothing in `env` comes from the person's environment, except the places of programs."""

    def __init__(self, root: Path, exits: ExitStack) -> None:
        self.root, self._exits = root, exits
        self.harnesses: list[Harness] = []
        self.home, self.project, self._bin = root / "home", root / "project", root / "bin"
        for folder in (self.home, self.project, self._bin, root / "tmp"):
            folder.mkdir()
        self.chat_log = root / "chat.jsonl"
        self.chat_log.touch()
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(root / "tmp"),
            "PATH": os.pathsep.join([str(self._bin), "/usr/bin", "/bin"]),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.link("python3", os.path.realpath(sys.executable))
        self.link("git", process.which("git") or "/usr/bin/git")
        for notifier in ("osascript", "notify-send"):  # a hold in here is no news for the person
            self.link(notifier, process.which("true") or "/usr/bin/true")
        if process.which("node"):  # a version manager's shim would not work in this home
            self.link("node", process.output(["node", "-p", "process.execPath"]).strip())
        (self.home / ".gitconfig").write_text(_GIT_CONFIG, "utf-8")
        self.run("git", "init", "--quiet")
        self.run("git", "commit", "--quiet", "--allow-empty", "--message", "chore: start")

    def link(self, name: str, program: str) -> None:
        (self._bin / name).symlink_to(program)

    def run(self, *command: str, timeout: float = 120) -> str:
        return process.output(command, env=self.env, cwd=str(self.project), seconds=timeout)

    def builder_command(self, *words: str) -> list[str]:
        packages = [paths.PACKAGE, *map(registry.file, registry.names())]
        path = os.pathsep.join([*map(os.path.dirname, packages), *filter(None, sys.path)])
        return ["env", f"PYTHONPATH={path}", sys.executable, "-m", "builder_core", *words]

    def builder(self, *words: str) -> str:
        """Run the builder that runs now, as the person would in their own terminal."""
        return self.run(*self.builder_command(*words))

    def add(self, adapter: Adapter, program: str) -> Harness:
        self.link(adapter.PROGRAMS[0], os.path.realpath(program))
        harness = Harness(self, adapter)
        self._exits.callback(harness.model.close)
        self.harnesses.append(harness)
        return harness


class Harness:
    """One real harness in a rig."""

    def __init__(self, rig: Rig, adapter: Adapter) -> None:
        self.rig, self.adapter = rig, adapter
        found = registry.runner(adapter.NAME)
        assert found, f"{adapter.NAME} has no runner"
        if hasattr(found, "LATER_MAJORS"):
            found = registry.runner(adapter.NAME, self.version()) or found
        self.runner = found
        self.model = Model(found)
        server = [str(Path(__file__).with_name("chat_server.py")), str(rig.chat_log)]
        mcp = [os.path.realpath(sys.executable), "-I", "-S", *server]
        rig.env.update(found.prepare(rig.home, rig.project, self.model.url, mcp))

    def peer(self) -> Harness:
        """Another harness that shares this home."""
        for other in self.rig.harnesses:
            if other is not self:
                return other
        raise NoPeerError

    def version(self) -> str:
        return process.version(self.adapter.PROGRAMS[0], self.rig.env)

    def ask(
        self, prompt: str, turns: Sequence[Turn] = (), *, resume: bool = False, tokens: int = 0
    ) -> list[Request]:
        """Run one headless turn, and return what the model was sent."""
        self.model.load(turns, tokens)
        self.rig.run(self.adapter.PROGRAMS[0], *self.runner.arguments(prompt, resume=resume))
        if not self.model.requests:
            raise BuilderError(
                f"{self.adapter.TITLE} ended with no request to the model.",
                f"The tests pass on {self.runner.NPM_PACKAGE}. Try that version.",
            )
        return self.model.requests

    def compact(self) -> Request:
        """Compact the last session, and return a request that follows."""
        prompt, tokens = self.runner.compaction()
        if prompt:
            self.ask(prompt, [Say(SUMMARY)], resume=True)
        # A harness can compact in the background, while the second command runs.
        work = [Shell("true"), Shell("sleep 0.5")] if tokens else []
        return self.ask("Go on.", work, resume=True, tokens=tokens)[-1]


@contextmanager
def throwaway(prefix: str = "builder-verify-", *, online: bool = False) -> Iterator[Rig]:
    parent = _PARENT if os.access(_PARENT, os.W_OK) else None
    with ExitStack() as exits:
        root = Path(tempfile.mkdtemp(prefix=prefix, dir=parent)).resolve()
        exits.callback(shutil.rmtree, root, ignore_errors=True)
        if not online:
            exits.enter_context(network.loopback_only())
        yield Rig(root, exits)
