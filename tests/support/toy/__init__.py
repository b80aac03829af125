"""A checkout whose one harness is a toy, so that tests can take the path of a run with an account.

The toy plays scripts. Its results stay in the test's temporary folder.
"""

import json
import shlex
import sys
from pathlib import Path

from support.machine import ROOT

HERE = Path(__file__).parent
KEY = "dummy-key-of-the-toy"
README = """\
# Before

<!-- support table: `builder dev generate` writes it -->
<!-- end of support table -->

After.
"""


class Checkout:
    def __init__(self, machine):
        self.machine, self.evals = machine, machine.repo / "tests/evals"
        self.results, self._state = self.evals / "results/toy.json", machine.root / "toy.json"
        core = machine.repo / "packages/builder-core/src"
        core.parent.mkdir(parents=True)
        core.symlink_to(ROOT / "packages/builder-core/src")
        machine.write("skills/builder/SKILL.md", "")
        machine.write("README.md", README)
        machine.env.update(PYTHONPATH=f"{core}:{HERE}", TOY_KEY=KEY)
        command = [sys.executable, "-I", "-S", str(HERE / "harness.py"), str(self._state)]
        machine.program("toy", f'exec {shlex.join(command)} "$@"')
        self.plays()

    def fixture(self, name, expect, settings='allowed_tools = ["read", "shell"]'):
        for part, text in ("prompt.md", "Write the note."), ("expect.md", expect):
            self.machine.write(self.evals / name / part, text)
        self.machine.write(self.evals / name / "fixture.toml", settings)

    def plays(self, *steps, version="1.0"):
        """Each start of the toy takes one step, whether it is the agent or the grader."""
        self._state.write_text(json.dumps({"version": version, "steps": steps, "runs": []}))

    def runs(self):
        return json.loads(self._state.read_bytes())["runs"]

    def eval(self, *words, **options):
        command = ["dev", "eval", "--harness", "toy", "--model", "m1", *words]
        return self.machine.tooling(*command, **options)

    def stored(self, key="fixtures"):
        return {entry["fixture"]: entry for entry in json.loads(self.results.read_bytes())[key]}

    def row(self, title="Toy"):
        """The status, wiring, behaviour and reason in the README."""
        lines = (self.machine.repo / "README.md").read_text("utf-8").splitlines()
        (line,) = (line for line in lines if line.startswith(f"| {title} |"))
        return [cell.strip() for cell in line.split("|")[2:-1]]
