"""Save what a tool call is about to destroy. Each call comes this way, so it imports late."""

from __future__ import annotations

import os

from builder_core.errors import BuilderError
from builder_core.harness.events import Event
from builder_core.system import cache, hooklog

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.undo.losses import Losses

#: The saves of each call that can be running.
GROUP = "undo-calls"
_MAX_COMMAND = 2000


def _not_saved(root: str, losses: Losses, error: Exception) -> str:
    from builder_core.text.quoting import one_line

    wanted = losses.wanted[root]
    names = [os.path.relpath(path, root) for path in wanted.paths]
    names += [os.path.relpath(each.path, root) for each in wanted.staged]
    names = list(dict.fromkeys(names + [ref.name for ref in wanted.refs]))
    what = one_line(", ".join(names[:3]), 150)
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return (
        f"it can destroy {what}{more} in {root}, which builder cannot save. {hooklog.cause(error)}"
    )


def reasons(losses: Losses, failed: dict[str, Exception]) -> list[str]:
    """Why the call must be held. `failed` has the error of each root that has no save."""
    known = [f"it destroys what builder cannot save: {each}" for each in losses.unsavable]
    return known + [_not_saved(root, losses, error) for root, error in failed.items()]


def _is_newer(path: str, began: float) -> bool:
    try:
        return os.lstat(path).st_mtime > began
    except OSError:
        return False


def foresee(losses: Losses) -> dict[str, Exception]:
    """The error of each root whose save would pass a limit. It writes nothing."""
    from builder_core.undo import save

    failed: dict[str, Exception] = {}
    for root, wanted in losses.wanted.items():
        try:
            save.check(wanted)
        except (BuilderError, OSError) as error:
            failed[root] = error
    return failed


def protect(event: Event, script: str, losses: Losses) -> list[str]:
    """Save what can be saved, also for a call that is then held. Return why it must be held."""
    from builder_core.text.masking import mask_command_start
    from builder_core.undo import save, turn

    failed: dict[str, Exception] = {}
    made = []
    about = {"harness": event.harness, "session": event.session}
    for root, wanted in losses.wanted.items():
        try:
            command = mask_command_start(script, _MAX_COMMAND).strip()
            made.append(save.make(root, wanted, command=command, **about))
        except (BuilderError, OSError) as error:
            failed[root] = error
    if ids := [each.id for each in made if each.id]:
        began = cache.load(turn.GROUP, event.session_key()).get("began")
        paths = [entry.path for each in made for entry in each.entries if not entry.repository]
        newer = [path for path in paths if began and _is_newer(path, began)]
        cache.save(GROUP, event.call_key(), {"saves": ids, "newer": newer})
    return reasons(losses, failed)


def news(event: Event) -> tuple[str, str]:
    """After the call: the line for the agent and the line for the person. Both can be empty."""
    mark = cache.load(GROUP, event.call_key())
    if not mark or not cache.take(GROUP, event.call_key()):
        return "", ""
    from builder_core.undo import telling

    return telling.lines(event, mark["saves"], set(mark["newer"]))
