"""Put the gates into a repository, keep them whole, and take them out.

git finds builder's hook folder through one include at the end of the repository's config. The
person's own core.hooksPath stays where it is, so a hook manager can set it at any time. git
ignores an include whose file is not there, so a lost folder leaves git as it was.
"""

from __future__ import annotations

import os
import shutil
import sys

from builder_core.errors import BuilderError
from builder_core.gates import script
from builder_core.system import files, git, locks, paths
from builder_core.system.repository import Repository
from builder_core.text import payload

ENTRY = "entry.config"
#: True for each repository. It gives the include a section of its own.
_KEY = "includeIf.gitdir:/.path"
_VALUE = f"{script.FOLDER}/{ENTRY}"
_RECORD = "installed.json"
_FIX = "Run `builder team install`."


def folder(repo: Repository) -> str:
    return os.path.join(repo.common_folder, script.FOLDER)


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def config_files(repo: Repository) -> dict[str, str]:
    """By name, with the entry last.

    Each worktree needs the full path, which a move breaks. After a move, a relative path serves
    the main checkout, until a hook there writes these files again.
    """
    place = "".join("\\" + c if c in "\\*?[" else c for c in repo.common_folder)
    conditions = (("**/.git", "moved"), (place, "placed"), (place + "/", "placed"))
    return {
        "moved.config": f"[core]\n\thooksPath = .git/{script.FOLDER}\n",
        "placed.config": f"[core]\n\thooksPath = {_quoted(folder(repo))}\n",
        ENTRY: "".join(
            f"[includeIf {_quoted('gitdir:' + pattern)}]\n\tpath = {name}.config\n"
            for pattern, name in conditions
        ),
    }


def _ask(repo: Repository, *words: str) -> str:
    """`git config` exits 1 when it finds nothing."""
    return git.output(repo.root, *words, seconds=120, fine=(0, 1))


def hooks_path(repo: Repository) -> str:
    """The value that git uses in this worktree."""
    return _ask(repo, "config", "--get", "core.hooksPath").removesuffix("\n")


def earlier_folder(repo: Repository) -> str:
    """The folder that git would use without builder."""
    value = _ask(repo, *script.EARLIER)
    if not value:
        return os.path.join(repo.common_folder, "hooks")
    return os.path.join(repo.root, value.removesuffix("\n") or os.devnull)


def _config(repo: Repository, *words: str) -> str:
    return _ask(repo, "config", "--file", os.path.join(repo.common_folder, "config"), *words)


def is_included(repo: Repository) -> bool:
    return _VALUE in _config(repo, "--get-all", _KEY).split("\n")


def exclude(repo: Repository) -> None:
    if is_included(repo):
        _config(repo, "--unset-all", _KEY, f"^{_VALUE}$")


def include(repo: Repository) -> None:
    """Put the include last, so that it wins."""
    exclude(repo)
    _config(repo, "--add", _KEY, _VALUE)


def _text(repo: Repository, name: str) -> str:
    path = os.path.join(folder(repo), name)
    return files.read(path) if os.path.isfile(path) else ""


def _here(python: str) -> dict[str, str]:
    return {"python": python, "plugin": paths.plugin_root() or "", "data": paths.data()}


def _record(repo: Repository) -> dict[str, str]:
    try:
        fields = payload.decode(os.fsencode(_text(repo, _RECORD)))
    except ValueError:
        return _here("")
    return {key: payload.text(fields, key) for key in ("python", "plugin", "data")}


def python(repo: Repository) -> str | None:
    """The interpreter that ran `install`, if it is still there. It can run `team refresh`."""
    path = _record(repo)["python"]
    return path if os.access(path, os.X_OK) else None


def _hooks_in(folder: str) -> list[str]:
    names = (name for name in files.names(folder) if "." not in name)
    return [name for name in names if os.path.isfile(os.path.join(folder, name))]


def _outdated(repo: Repository, record: dict[str, str]) -> dict[str, str]:
    """The text of each file that needs a write. The config comes last: it turns the rest on."""
    own, earlier, text = folder(repo), earlier_folder(repo), script.text(**record)
    theirs = [n for n in _hooks_in(earlier) if os.access(os.path.join(earlier, n), os.X_OK)]
    wanted = dict.fromkeys([*script.ALWAYS, *theirs, *_hooks_in(own)], text)
    wanted.update({_RECORD: payload.dumps(record) + "\n", **config_files(repo)})
    return {
        name: content
        for name, content in wanted.items()
        if _text(repo, name) != content
        or not ("." in name or os.access(os.path.join(own, name), os.X_OK))
    }


def _rescue(repo: Repository) -> list[str]:
    """A tool that asks git for the hook folder writes into builder's. Its hook must not be lost."""
    lines = []
    for name in _hooks_in(folder(repo)):
        text = _text(repo, name)
        if not text.strip() or script.MARK in text:
            continue
        place = os.path.join(repo.common_folder, "hooks")
        os.makedirs(place, exist_ok=True)
        target = os.path.join(place, name)
        if os.path.isfile(target) and files.read(target) == text:  # the tool's install ran again
            files.remove(os.path.join(folder(repo), name))
            continue
        while os.path.lexists(target):
            target += ".kept"
        os.rename(os.path.join(folder(repo), name), target)
        wanted = os.path.join(earlier_folder(repo), name)
        advice = "" if target == wanted else f" To run it, add its lines to {wanted}."
        lines.append(f"Moved another tool's {name} hook to {target}.{advice}")
    return lines


def _write(repo: Repository, outdated: dict[str, str]) -> None:
    # git stops at an include that it may not read, so the folder is as open as the repository.
    os.makedirs(folder(repo), exist_ok=True)
    os.chmod(folder(repo), os.stat(repo.common_folder).st_mode & 0o7777)
    for name, text in outdated.items():
        files.write(os.path.join(folder(repo), name), text, 0o644 if "." in name else 0o755)


def _prune(repo: Repository) -> None:
    """Delete the drafts of a killed install, and the scripts for hooks that nobody has now."""
    theirs = _hooks_in(earlier_folder(repo))
    spare = set(_hooks_in(folder(repo))) - {*script.ALWAYS, *theirs}
    for name in files.names(folder(repo)):
        if name in spare or name.endswith(".tmp"):
            files.remove(os.path.join(folder(repo), name))


def _lacks_pre_commit(repo: Repository) -> bool:
    """The repository uses the tool pre-commit, whose plain install refuses a hooks path."""
    uses_it = os.path.isfile(os.path.join(repo.root, ".pre-commit-config.yaml"))
    return uses_it and "pre-commit" not in _hooks_in(earlier_folder(repo))


def install(repo: Repository) -> list[str]:
    """Install or repair the gates. Returns lines for the person, and none if nothing changed."""
    if "\n" in repo.common_folder:
        raise BuilderError("The repository's path has a line break.", "Rename that folder.")
    with locks.held(repo.common_folder):
        was_there = is_included(repo)
        lines = _rescue(repo)
        _prune(repo)
        outdated = _outdated(repo, _here(sys.executable))
        _write(repo, outdated)
        is_off = hooks_path(repo) != folder(repo)
        if is_off:
            include(repo)
        if cause := problem(repo):
            return [*lines, cause]
    if outdated or is_off:
        verb = "Repaired" if was_there else "Installed"
        lines.append(f"{verb} the git gates: {', '.join(script.GATES)}. Your own hooks still run.")
    if not was_there and _lacks_pre_commit(repo):
        lines.append(
            "To add pre-commit's hooks now, run `GIT_CONFIG=/dev/null pre-commit install`."
        )
    return lines


def repair(repo: Repository) -> list[str]:
    """Mend the files of an installation that exists. The record of who installed it stays."""
    if not os.path.isdir(folder(repo)) or not _outdated(repo, _record(repo)):
        return []
    with locks.held(repo.common_folder):
        if not os.path.isdir(folder(repo)):  # a removal came first
            return []
        lines = _rescue(repo)
        _write(repo, _outdated(repo, _record(repo)))
    return lines


def remove(repo: Repository) -> list[str]:
    """Restore the state before `install`. Returns a line for each hook that it had to move."""
    with locks.held(repo.common_folder):
        exclude(repo)
        lines = _rescue(repo)
        if os.path.isdir(folder(repo)):
            shutil.rmtree(folder(repo))
    return lines


def problem(repo: Repository) -> str | None:
    """Why the gates do not hold in this worktree, with the fix."""
    if not is_included(repo) or not os.path.isdir(folder(repo)):
        return f"The git gates are not installed. {_FIX}"
    if outdated := _outdated(repo, _record(repo)):
        names = ", ".join(list(outdated)[:3])
        return f"Files of the git gates are missing, changed or from before a move: {names}. {_FIX}"
    if hooks_path(repo) != folder(repo):
        return (
            "Another core.hooksPath overrides the git gates. If `git config --show-scope "
            f"core.hooksPath` says worktree, move the setting to the local config. {_FIX}"
        )
    return None
