"""Dirty repositories, real commands through the real hooks, and `undo` gives back each byte.

The judge is a walk of the disk, which shares no code with a save.
"""

import json
import os
import random
import stat
import subprocess
import time

import pytest

from support.guarded import Session

NAMES = [
    *("notes.txt", "two words.txt", "-rf", "it's.txt", 'q"uote', "star*.txt", "[a].txt", "$HOME"),
    *(
        "line\nbreak.txt",
        "tab\t.txt",
        "back\\slash",
        "naïve 日本.txt",
        ":(top)x",
        ".hidden",
        "end ",
    ),
]
TRACKED = ("main.py", "src/a.py", "src/b.py", "src/deep/c.py", "docs/d.md")
DISK = [
    "rm -rf src",
    "rm -r ./src/ docs",
    "cd src && rm -rf -- *",
    "rm -f src/*.py main.py",
    'target=src; rm -rf "$target"',
    "rm -rf $(echo src)",
    "sh -c 'rm -rf src'",
    "find src -type f -delete",
    "find . -name '*.py' -exec rm {} +",
    "find src -type f -print0 | xargs -0 rm",
    'for f in src/*.py; do rm "$f"; done',
    "truncate -s 0 main.py src/a.py",
    "mv main.py src/a.py",
    "cp main.py src/a.py",
    "echo gone > main.py",
    "echo gone | tee src/a.py",
    "rm .env",
    "git clean -ffdx",
]
GIT = [
    "git reset --hard",
    "git checkout HEAD -- . && git clean -fd",
    "git checkout -- main.py",
    "git -C src restore a.py",
    "git restore --source=HEAD --staged --worktree src",
    "git checkout -f main",
    "git rm -rf src",
    "cd src && git clean -fd",
]


class Project:
    def __init__(self, machine, seed):
        self.machine, self.root, self.random = machine, machine.repo, random.Random(seed)
        self.session = Session(machine, self.random.choice(["claude", "codex"]))
        self.committed = {}

    def sh(self, script):
        return self.machine.run("bash", "-c", script)

    def must(self, script):
        result = self.sh(f"set -e; {script}")
        assert result.returncode == 0, result.stderr
        return result.stdout

    def put(self, name):
        size = self.random.choice([1, 40, 5000, 200_000])
        edge = self.random.choice([b"", b"\r\n", b"\xef\xbb\xbf", b"\0"])
        path = self.machine.write(name, edge + self.random.randbytes(size) + edge)
        path.chmod(self.random.choice([0o644, 0o644, 0o600, 0o755, 0o640]))

    def commit(self):
        self.must("git add -A; git commit -qm 'chore: add'")
        self.committed = self.disk()

    def dirty(self):
        for name in ("main.py", "src/a.py", ".env", "src/new.txt", "src/fresh/new.py"):
            self.put(name)
        for name in self.random.sample(NAMES, 5):
            self.put(os.path.join(self.random.choice(["", "src", "src/deep", "new"]), name))
        self.machine.write("src/empty", "")
        outside = self.machine.write(self.machine.root / "outside/kept", "kept")
        for n, target in enumerate(["new.txt", "nowhere", outside, outside.parent]):
            (self.root / f"src/link{n}").symlink_to(target)

    def disk(self):
        found = {}
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if name not in (".git", ".builder")]
            for path in (os.path.join(folder, name) for name in {*folders, *names} - {".git"}):
                mode, name = os.lstat(path).st_mode, os.path.relpath(path, self.root)
                if stat.S_ISLNK(mode):
                    found[name] = os.readlink(path)
                elif stat.S_ISREG(mode):
                    found[name] = (oct(mode), hash((self.root / name).read_bytes()))
        return found

    def unsaved(self):
        """What no commit has."""
        return {n: state for n, state in self.disk().items() if self.committed.get(n) != state}

    def gits_files(self):
        paths = (path for path in (self.root / ".git").rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in paths}

    def call(self, command):
        before = self.gits_files()
        assert self.session.shell(command) == (None, "")
        assert self.gits_files() == before
        self.sh(command)
        return json.dumps(self.session.finish())

    def missing(self, wanted):
        now = self.disk()
        return [name for name, state in wanted.items() if now.get(name) != state]


def plain(project):
    project.commit()


def staged(project):
    project.commit()
    for name in ("src/b.py", "src/added.py"):
        project.put(name)
    project.must("git add -A; git mv docs/d.md docs/moved.md")
    project.committed["docs/moved.md"] = project.committed["docs/d.md"]


def merging(project):
    project.commit()
    project.must("git switch -qc side; echo side > src/b.py; git commit -qam side")
    project.must("git switch -q main; echo main > src/b.py")
    project.commit()
    assert "CONFLICT" in project.sh("git merge side").stdout
    project.put("src/b.py")


def submodule(project):
    library = project.machine.new_repo("library")
    project.must(f"cd {library}; echo one > lib.py; git add .; git commit -qm one")
    project.must(f"git -c protocol.file.allow=always submodule -q add {library} src/lib")
    project.commit()
    project.put("src/lib/lib.py")
    project.put("src/lib/new.py")


def nested(project):
    """A clone whose commits are all on its remote, so its `.git` needs no save."""
    project.commit()
    project.must(f"git clone -q {project.machine.new_repo('library')} src/clone")
    project.put("src/clone/new.py")


def no_commits(project):
    project.must("rm -rf .git; git init -qb main")


def no_repository(project):
    project.must("rm -rf .git")


WITH_COMMITS = [plain, staged, merging, submodule, nested]
SCENES = [*WITH_COMMITS, no_commits, no_repository]


def start(machine, scene, seed):
    project = Project(machine, seed)
    machine.write(".gitignore", ".env\n")
    for name in TRACKED:
        project.put(name)
    scene(project)
    return project


def cases():
    """Each command in two scenes, and in each scene in the slow run."""
    for n, command in enumerate([*DISK, *GIT]):
        scenes = WITH_COMMITS if command in GIT else SCENES[: -1 if "git " in command else None]
        for m, scene in enumerate(scenes):
            marks = [] if (m - n) % len(scenes) in (0, 3) else pytest.mark.slow
            yield pytest.param(scene, command, marks=marks, id=f"{scene.__name__}: {command}")


@pytest.mark.parametrize(("scene", "command"), list(cases()))
def test_undo_gives_back_what_a_call_destroyed(machine, scene, command):
    project = start(machine, scene, scene.__name__ + command)
    is_the_persons = project.random.random() < 0.5
    if is_the_persons:
        project.dirty()
    project.session.say("Tidy up.")
    if not is_the_persons:
        project.dirty()
    wanted = project.unsaved()

    told = project.call(command)
    assert project.missing(wanted), "the command destroyed nothing"
    if is_the_persons and scene is not no_repository:
        assert "undo" in told
    if project.random.random() < 0.5:
        project.session.say("Bring it back.")
    project.put("later.txt")
    after = project.disk()

    machine.builder("undo")
    assert not project.missing(wanted)
    assert not project.missing({n: state for n, state in after.items() if n not in wanted})
    assert [path.read_text() for path in (machine.root / "outside").iterdir()] == ["kept"]
    assert not machine.failures()


def newest(machine):
    return machine.json("undo", "--list")[0]["id"]


@pytest.mark.parametrize("scene", [*WITH_COMMITS, no_commits])
def test_the_turns_save_covers_a_script(machine, scene):
    project = start(machine, scene, scene.__name__)
    project.dirty()
    machine.write(
        machine.root / "tidy.py", "import shutil\nshutil.rmtree('src')\nopen('.env', 'w')"
    )
    wanted = project.unsaved()
    project.session.say("Tidy up.")
    project.call("python3 ../tidy.py")
    assert project.missing(wanted)
    project.session.say("Bring it back.")
    machine.builder("undo")
    assert not project.missing(wanted)


def test_an_undo_can_be_undone(machine):
    project = start(machine, plain, 1)
    project.dirty()
    project.call("git reset --hard")
    project.put("main.py")
    newer = {"main.py": project.disk()["main.py"]}
    machine.builder("undo")
    assert project.missing(newer)
    machine.builder("undo", newest(machine))
    assert not project.missing(newer)


@pytest.mark.parametrize(
    "command",
    ["git stash drop", "git stash drop 'stash@{1}'", "git stash clear", "git branch -D x"],
)
def test_commits_come_back_after_git_pruned_them(machine, command):
    project = start(machine, plain, command)
    project.must("git switch -qc x")
    project.put("src/b.py")
    project.must("git commit -qam only-here; git switch -q main")
    for name in ("main.py", "untracked.txt"):
        project.put(name)
        project.must("git stash -qu")
    listing = "(git stash list --format=%H; git for-each-ref refs/heads) | sort"
    before = project.must(listing)
    project.call(command)
    assert project.must(listing) != before
    project.must("git reflog expire --expire=now HEAD; git gc -q --prune=now")
    machine.builder("undo")
    assert project.must(listing) == before
    project.must("git fsck --full")


def test_a_forced_removal_of_a_worktree_is_undone(machine):
    project = start(machine, plain, 2)
    project.must("git worktree add -q ../side")
    notes = machine.write("../side/notes.txt", "only here")
    project.call("git worktree remove --force ../side")
    assert not notes.exists()
    machine.builder("undo")
    assert notes.read_text() == "only here"


def test_a_kill_at_any_moment_spoils_no_later_save(machine):
    project = start(machine, plain, 3)
    project.dirty()
    call = {"session_id": "s1", "cwd": str(machine.repo), "prompt": "Go on.", "tool_name": "Bash"}
    stdin = machine.write("../call", json.dumps({**call, "tool_input": {"command": "rm -r src"}}))

    def begin(*words):
        with stdin.open() as source:
            return subprocess.Popen(
                [machine.launcher, *words], stdin=source, env=machine.env, cwd=machine.repo
            )

    began = time.monotonic()
    begin("hook", "pre-tool", "--harness", "claude").wait()
    whole = time.monotonic() - began
    for n in range(12):
        project.put(f"src/more{n}")
        hook = begin("hook", ("prompt", "pre-tool")[n % 2], "--harness", "claude")
        time.sleep(whole * project.random.uniform(0.4, 1))
        hook.kill()
        hook.wait()
    wanted = project.unsaved()
    project.call("rm -r src")
    saved = newest(machine)
    for _ in range(4):
        restore = begin("undo", saved)
        time.sleep(whole * project.random.uniform(0.4, 1.2))
        restore.kill()
        restore.wait()
    machine.builder("undo", saved)
    assert not project.missing(wanted)


def test_a_restore_names_the_files_that_only_git_has(machine):
    project = start(machine, plain, 4)
    project.put("src/a.py")
    whole = project.disk()
    project.call("rm -r src")
    assert (
        "`git restore PATH` has them: src/b.py, src/deep/c.py\n" in machine.builder("undo").stdout
    )
    project.must("git restore src/b.py src/deep/c.py")
    assert project.disk().keys() == whole.keys()
