"""A pack with a bare remote, and repositories that use it."""

import json
import time

from support.machine import commit
from support.syncing import put, set_up


class Team:
    def __init__(self, machine, url=None):
        self.machine, self.pack = machine, machine.new_repo("pack")
        self.remote = machine.root / "pack.git"
        self.url = f"{url}/pack.git" if url else str(self.remote)
        machine.git("init", "-q", "--bare", str(self.remote))
        set_up(machine, self.pack, harnesses=["claude", "codex"])
        self.first = self.publish({})

    def publish(self, texts, **changes):
        """Commit these files and these fields of builder.json, push, and return the commit."""
        spec = {**json.loads((self.pack / "builder.json").read_text()), **changes}
        put(self.machine, {"builder.json": json.dumps(spec), **texts}, self.pack)
        commit(self.machine, self.pack)
        self.machine.git("push", "-qf", str(self.remote), "main", cwd=self.pack)
        return self.machine.git("rev-parse", "HEAD", cwd=self.pack)

    def consumer(self, folder, **own):
        spec = {"team": {"url": self.url, "ref": "main"}, **own}
        self.machine.write(folder / "builder.json", json.dumps(spec))
        commit(self.machine, folder)
        return folder

    def run(self, *words, **options):
        result = self.machine.tooling("team", *words, **options)
        return result.stdout + result.stderr

    def status(self, *words, **options):
        return json.loads(self.run("status", "--json", *words, **options))

    def revision(self, **options):
        return self.status("--offline", **options)["pack"]["revision"]


def eventually(is_done):
    deadline = time.monotonic() + 60
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.1)
