"""The guard's deadline. Most harnesses run a call whose hook times out, so builder ends first.

The kernel ends the process, wherever it waits, and the launcher then holds the call.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # `signal` imports enum, which is too slow for a hook

SECONDS = 18
#: It can only shorten the deadline.
VARIABLE = "BUILDER_GUARD_SECONDS"
#: The time that slow work leaves, so that the guard can store its hold and answer.
_RESERVE = 3


def start() -> None:
    asked = os.environ.get(VARIABLE, "")
    seconds = int(asked) if asked.isdecimal() and len(asked) < 3 else 0
    # A process inherits a signal that its parent ignores or blocks.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    signal.alarm(min(seconds or SECONDS, SECONDS))


def stop() -> None:
    signal.alarm(0)


def left(wanted: float) -> float:
    """The seconds that slow work can take, at most `wanted`. Outside the guard, it is `wanted`."""
    remaining = signal.getitimer(signal.ITIMER_REAL)[0]
    return max(min(wanted, remaining - _RESERVE), 0) if remaining else wanted
