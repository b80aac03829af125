"""Put the gates into a repository, keep them whole, and take them out."""

from __future__ import annotations

import os
import sys

from builder_core.basics import files, locks, paths, payload
from builder_core.basics.errors import BuilderError
from builder_core.basics.repository import Repository
from builder_core.habits.gates import script, wiring

_RECORD = "installed.json"
_FIX = "Run `builder team install`."


def _text(repo: Repository, name: str) -> str:
    path = os.path.join(wiring.folder(repo), name)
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
    """The interpreter that ran `install`, if it is still there. It has tooling's dependencies."""
    path = _record(repo)["python"]
    return path if os.access(path, os.X_OK) else None


def _hooks_in(folder: str) -> list[str]:
    names = (name for name in files.names(folder) if "." not in name)
    return [name for name in names if os.path.isfile(os.path.join(folder, name))]


def _outdated(repo: Repository, record: dict[str, str]) -> dict[str, str]:
    """The text of each file that needs a write. The config comes last: it turns the rest on."""
    folder, earlier, text = wiring.folder(repo), wiring.earlier_folder(repo), script.text(**record)
    theirs = [n for n in _hooks_in(earlier) if os.access(os.path.join(earlier, n), os.X_OK)]
    wanted = dict.fromkeys([*script.ALWAYS, *theirs, *_hooks_in(folder)], text)
    wanted.update({_RECORD: payload.dumps(record) + "\n", **wiring.config_files(repo)})
    return {
        name: content
        for name, content in wanted.items()
        if _text(repo, name) != content
        or not ("." in name or os.access(os.path.join(folder, name), os.X_OK))
    }


def _rescue(repo: Repository) -> list[str]:
    """A tool that asks git for the hook folder writes into builder's. Its hook must not be lost."""
    lines = []
    for name in _hooks_in(wiring.folder(repo)):
        text = _text(repo, name)
        if not text.strip() or script.MARK in text:
            continue
        place = os.path.join(repo.common_folder, "hooks")
        os.makedirs(place, exist_ok=True)
        target = os.path.join(place, name)
        if os.path.isfile(target) and files.read(target) == text:  # the tool's install ran again
            files.remove(os.path.join(wiring.folder(repo), name))
            continue
        while os.path.lexists(target):
            target += ".kept"
        os.rename(os.path.join(wiring.folder(repo), name), target)
        wanted = os.path.join(wiring.earlier_folder(repo), name)
        advice = "" if target == wanted else f" To run it, add its lines to {wanted}."
        lines.append(f"Moved another tool's {name} hook to {target}.{advice}")
    return lines


def _write(repo: Repository, outdated: dict[str, str]) -> None:
    # git stops at an include that it may not read, so the folder is as open as the repository.
    os.makedirs(wiring.folder(repo), exist_ok=True)
    os.chmod(wiring.folder(repo), os.stat(repo.common_folder).st_mode & 0o7777)
    for name, text in outdated.items():
        files.write(os.path.join(wiring.folder(repo), name), text, 0o644 if "." in name else 0o755)


def _prune(repo: Repository) -> None:
    """Delete the drafts of a killed install, and the scripts for hooks that nobody has now."""
    theirs = _hooks_in(wiring.earlier_folder(repo))
    spare = set(_hooks_in(wiring.folder(repo))) - {*script.ALWAYS, *theirs}
    for name in files.names(wiring.folder(repo)):
        if name in spare or name.endswith(".tmp"):
            files.remove(os.path.join(wiring.folder(repo), name))


def _lacks_pre_commit(repo: Repository) -> bool:
    """The repository uses the tool pre-commit, whose plain install refuses a hooks path."""
    uses_it = os.path.isfile(os.path.join(repo.root, ".pre-commit-config.yaml"))
    return uses_it and "pre-commit" not in _hooks_in(wiring.earlier_folder(repo))


def install(repo: Repository) -> list[str]:
    """Install or repair the gates. Returns lines for the person, and none if nothing changed."""
    if "\n" in repo.common_folder:
        raise BuilderError("The repository's path has a line break.", "Rename that folder.")
    with locks.held(repo.common_folder):
        was_there = wiring.is_included(repo)
        lines = _rescue(repo)
        _prune(repo)
        outdated = _outdated(repo, _here(sys.executable))
        _write(repo, outdated)
        is_off = wiring.hooks_path(repo) != wiring.folder(repo)
        if is_off:
            wiring.include(repo)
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
    if not os.path.isdir(wiring.folder(repo)) or not _outdated(repo, _record(repo)):
        return []
    with locks.held(repo.common_folder):
        if not os.path.isdir(wiring.folder(repo)):  # a removal came first
            return []
        lines = _rescue(repo)
        _write(repo, _outdated(repo, _record(repo)))
    return lines


def remove(repo: Repository) -> list[str]:
    """Restore the state before `install`. Returns a line for each hook that it had to move."""
    with locks.held(repo.common_folder):
        wiring.exclude(repo)
        lines = _rescue(repo)
        if os.path.isdir(wiring.folder(repo)):
            import shutil

            shutil.rmtree(wiring.folder(repo))
    return lines


def problem(repo: Repository) -> str | None:
    """Why the gates do not hold in this worktree, with the fix."""
    if not wiring.is_included(repo) or not os.path.isdir(wiring.folder(repo)):
        return f"The git gates are not installed. {_FIX}"
    if outdated := _outdated(repo, _record(repo)):
        names = ", ".join(list(outdated)[:3])
        return f"Files of the git gates are missing, changed or from before a move: {names}. {_FIX}"
    if wiring.hooks_path(repo) != wiring.folder(repo):
        return (
            "Another core.hooksPath overrides the git gates. If `git config --show-scope "
            f"core.hooksPath` says worktree, move the setting to the local config. {_FIX}"
        )
    return None
