"""Bring a file's decisions to the agent that edits it. A fault here changes no other answer."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.harness.events import Event
from builder_core.system import hooklog, repository

_IN_PLACE = (" -i", " -pi", "--in-place", ">>")


def _refresh(event: Event, *, checks_age: bool = False) -> set[str]:
    from builder_core.why import index

    repo = repository.find(event.cwd)
    return index.paths(repo, checks_age=checks_age) if repo else set()


def _edited(event: Event) -> list[str]:
    tool = event.tool
    if tool.kind == "edit":
        return [os.path.join(event.cwd, path) for path in tool.paths if "\0" not in path]
    if not (text := tool.command):
        return []
    from builder_core.undo import suspect

    might_write = suspect.might_lose(text) or any(sign in text for sign in _IN_PLACE)
    # A pull, a commit or a new decision pays for the new index, so that the next edit does not.
    if not (might_write or "git " in text or "builder" in text):
        return []
    listed = _refresh(event)
    if not might_write or not any(path.rpartition("/")[2] in text for path in listed):
        return []
    from builder_core.guards.reading import Reading

    return [each.path for each in Reading(tool, event.cwd).writes() if not os.path.isdir(each.path)]


def after_call(event: Event) -> str:
    # A failed edit changed nothing, and a harness can drop the answer to a failed call.
    if not event.session or event.tool.passed is False:
        return ""
    try:
        if edited := _edited(event):
            from builder_core.why import first_edit

            return first_edit.news(event, edited)
    except BuilderError:  # `builder why` names the cause, and the next edit tries again
        pass
    except Exception as error:
        hooklog.add_failure(event.harness, event.kind, hooklog.cause(error))
    return ""


def before_turn(event: Event) -> None:
    """The person can have pulled since the last turn."""
    try:
        _refresh(event, checks_age=True)
    except Exception:  # the first edit meets the same fault
        return
