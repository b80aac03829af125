"""`builder team check`: try a pack's files in an empty repository, as an install would."""

from __future__ import annotations

import argparse
import os
import re
import shlex
import shutil
import tempfile

from builder_core.commands import output
from builder_core.config import PACK
from builder_core.errors import BuilderError
from builder_core.sync import entries, plan, report, sources, spec_file
from builder_core.sync.consumer import Consumer, repository_at
from builder_core.sync.sources import Setup
from builder_core.sync.spec import Spec, Team
from builder_core.system import git
from builder_core.system.repository import Repository
from builder_core.text.quoting import inert

#: What can stand before a program, and is no interpreter.
_BEFORE = re.compile(r"""^\s*((env|exec|\w+=\S*)\s+)*['"]?""")


def configure(parser: argparse.ArgumentParser) -> None:
    output.add_json(parser)


def _commit(repo: Repository, scratch: str) -> str:
    """What `git add -A` would commit: no ignored file, and only the run bits that git sees."""
    index, own = os.path.join(scratch, "index"), os.path.join(repo.git_folder, "index")
    if os.path.isfile(own):
        shutil.copy2(own, index)
    for words in (["add", "-A"], ["write-tree"]):
        tree = git.output(repo.root, *words, seconds=120, env={"GIT_INDEX_FILE": index}).strip()
    return git.commit_tree(repo.root, tree)


def _scripts(setup: Setup) -> list[str]:
    """Each script of the pack that a command starts with no interpreter, and that cannot start."""
    found = []
    for name, entry in entries.of(setup).items():
        command = getattr(entry, "run", None) or getattr(entry, "command", None) or entry
        start = _BEFORE.sub("", command) if isinstance(command, str) else ""
        named = [file for file in setup.pack_files if start.startswith(f"{PACK}/{file}")]
        if not named:
            continue
        script = max(named, key=len)
        content, word = setup.pack_files[script], shlex.quote(script)
        if not content.is_executable:
            fix = f"Run `chmod +x {word} && git add --chmod=+x {word}`."
            found.append(f"{name} cannot run: {script} has no run bit. {fix}")
        elif content.text.startswith("#!") and "\r" in content.text.partition("\n")[0]:
            found.append(f"{name} cannot run: {script} has CRLF line ends. Commit it with LF.")
    return found


def _try(repo: Repository, scratch: str) -> tuple[list[str], list[str], list[str]]:
    """The problems, the names of the entries, and the notes."""
    root = os.path.join(os.path.realpath(scratch), "repository")
    git.output(scratch, "init", "--quiet", "--template=", root, seconds=120)
    user, revision = Consumer(root, Setup(Spec()), Team(url=repo.root)), _commit(repo, scratch)
    user.store.fetch(repo.root, revision)
    pack = user.pack(revision)
    if not pack.setup.spec.harnesses:  # each repository chooses its own
        names = [name for name, found in sources.all_surfaces().items() if not found.experimental]
        user.own = Setup(Spec(harnesses=names))
    setup = user.setup(revision, revision)
    planned = plan.make(root, setup)
    faults = [drift.text() for drift in planned.drifts if drift.state in plan.NEEDS_THE_PERSON]
    notes = [line for line in report.notes(planned) if " cannot run" not in line]
    return [*faults, *_scripts(setup)], pack.names, notes


def run(options: argparse.Namespace) -> int:
    repo = repository_at(os.getcwd())
    if not os.path.lexists(os.path.join(repo.root, spec_file.NAME)):
        raise BuilderError(f"There is no builder.json in {repo.root}.", "Run this in the pack.")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            problems, names, notes = _try(repo, scratch)
        except BuilderError as error:
            problems, names, notes = [str(error)], [], []
    said = problems or [f"The pack is valid. Its entries: {', '.join(names) or 'none'}."]
    fields = {"passed": not problems, "problems": problems, "entries": names, "notes": notes}
    output.report(options, fields, inert("\n".join([*notes, *said])))
    return 1 if problems else 0
