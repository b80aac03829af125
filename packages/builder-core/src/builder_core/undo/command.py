"""`builder undo`"""

from __future__ import annotations

import argparse
import os

from builder_core.commands import output
from builder_core.errors import BuilderError
from builder_core.system import repository
from builder_core.text import table, times
from builder_core.text.masking import mask
from builder_core.text.quoting import one_line
from builder_core.undo import asking, catalog, choice, diff, prune, restore
from builder_core.undo.model import TURN, Save

_SHOWN = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "id", nargs="?", metavar="ID", help="default: this worktree's newest save with a loss"
    )
    parser.add_argument(
        "--path", nargs="+", action="extend", default=[], help="only these files and folders"
    )
    verbs = parser.add_mutually_exclusive_group()
    verbs.add_argument("--list", action="store_true", help="show the saves")
    verbs.add_argument("--diff", action="store_true", help="show what a restore would change")
    verbs.add_argument("--forget", action="store_true", help="delete one save, or all saves")
    parser.add_argument("--all", action="store_true", help="list the saves of every folder")
    output.add_limit(parser, _SHOWN)
    output.add_json(parser)


def _fields(save: Save) -> dict[str, object]:
    return {
        "id": save.id,
        "time": times.to_rfc3339(save.time),
        "root": save.root,
        "harness": save.harness,
        "session": save.session,
        "command": mask(save.command),
        "reason": save.reason,
        "skipped": save.skipped,
    }


def _before(save: Save) -> str:
    return "the start of a turn" if save.reason == TURN else one_line(mask(save.command), 60)


def _title(save: Save) -> str:
    about = filter(None, (times.local(save.time), one_line(save.harness), _before(save)))
    return f"save {save.id} ({', '.join(about)})"


def _chosen(options: argparse.Namespace, cwd: str) -> Save:
    return choice.of(repository.project_root(cwd), cwd, options.id, options.path)


def save_ahead(options: argparse.Namespace, cwd: str, harness: str, session: str) -> None:
    """For the hook: save what this call will overwrite."""
    if not (options.list or options.diff or options.forget):
        chosen = _chosen(options, cwd)
        restore.save_first(chosen, choice.changes(chosen), harness=harness, session=session)


def _list(options: argparse.Namespace, cwd: str) -> None:
    root = None if options.all else repository.project_root(cwd)
    every = [catalog.load(options.id)] if options.id else catalog.each(root)
    found = (choice.narrowed(save, cwd, options.path) for save in every)
    saves = [save for _, save in zip(range(options.limit + 1), (s for s in found if s.entries))]
    fields, rows = [], [["ID", "TIME", "HARNESS", "BEFORE", "DIFFERS NOW", "FOLDER" * options.all]]
    for save in saves[: options.limit]:
        changes = choice.changes(save)
        entries, lost = (list(map(diff.fields, each)) for each in (save.entries, changes))
        fields.append({**_fields(save), "entries": entries, "lost": lost})
        differs = one_line(", ".join(diff.names(changes, save.root, 2)), 60) or "nothing"
        about = [save.id, times.local(save.time), one_line(save.harness) or "-", _before(save)]
        rows.append([*about, differs, one_line(save.root) * options.all])
    lines = table.lines(rows) if saves else ["There is no save" + " here" * bool(root) + "."]
    more = ["There are older saves. Raise --limit to see them."] * (len(saves) > options.limit)
    output.report(options, fields, "\n".join(lines + more))


def _diff(options: argparse.Namespace, save: Save) -> None:
    found = [(entry, diff.of(entry)) for entry in choice.changes(save)]
    parts = [f"A restore of {_title(save)} changes{':' if found else ' nothing.'}"]
    parts += [f"{diff.name(entry, save.root)}\n{text}" for entry, text in found]
    changes = [{**diff.fields(entry), "diff": text} for entry, text in found]
    output.report(options, {**_fields(save), "changes": changes}, "\n\n".join(parts))


def _left_to_git(save: Save) -> list[str]:
    """No save has committed files, so the person must hear that a folder is not yet whole."""
    try:
        gone = sorted(name for name, state in asking.status(save.root).items() if state == " D")
    except (BuilderError, OSError):
        return []
    some = one_line(", ".join(gone[:3]), 150) + f" and {len(gone) - 3} more" * (len(gone) > 3)
    return [f"Still deleted, but `git restore PATH` has them: {some}"] * bool(gone)


def _restore(options: argparse.Namespace, save: Save) -> int:
    restored, failed, overwritten = restore.restore(save)
    lines = []
    if restored:
        lines.append(f"Restored from {_title(save)}:")
        lines += [f"  {name}" for name in diff.names(restored, save.root, _SHOWN)]
    if failed:
        lines.append(f"Not restored from save {save.id}:")
        lines += [f"  {diff.name(entry, save.root)}: {why}." for entry, why in failed[:_SHOWN]]
        lines += [f"  and {len(failed) - _SHOWN} more"] * (len(failed) > _SHOWN)
    if not lines:
        lines.append(
            f"Nothing differs from {_title(save)}. `builder undo --list` shows the others."
        )
    if save.skipped:
        some = one_line(", ".join(save.skipped), 200)
        lines.append(f"This save left out what was past a limit or unreadable: {some}")
    if restored and not options.path:
        lines += _left_to_git(save)
    if restored and overwritten:
        lines.append(f"To get back what this overwrote: builder undo {overwritten}")
    fields = {
        **_fields(save),
        "restored": list(map(diff.fields, restored)),
        "failed": [{**diff.fields(entry), "cause": why} for entry, why in failed],
        "overwritten": overwritten,
    }
    output.report(options, fields, "\n".join(lines))
    return 1 if failed else 0


def _forget(options: argparse.Namespace) -> None:
    if options.path:
        raise BuilderError(
            "--forget deletes whole saves.", "Give an ID in place of --path.", wrong_call=True
        )
    count = prune.forget(None if options.id is None else [catalog.load(options.id).id])
    output.report(options, {"forgotten": count}, f"Deleted {count} save{'s' * (count != 1)}.")


def run(options: argparse.Namespace) -> int:
    if options.all and not (options.list or options.forget):
        raise BuilderError("A restore takes one save.", "Use --all with --list.", wrong_call=True)
    cwd = os.getcwd()
    if options.forget:
        _forget(options)
    elif options.list:
        _list(options, cwd)
    elif options.diff:
        _diff(options, _chosen(options, cwd))
    else:
        return _restore(options, _chosen(options, cwd))
    return 0
