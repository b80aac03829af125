"""Time commands in turn, and note their peak memory. Reads a JSON job, and prints JSON.

This runs as its own small process, because a child's peak memory starts at its parent's.
"""

import json
import os
import sys
import time


def once(command: list[str], stdin: str) -> tuple[float, int, int]:
    actions = [
        (os.POSIX_SPAWN_OPEN, 0, stdin, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
    ]
    start = time.perf_counter()
    pid = os.posix_spawnp(command[0], command, os.environ, file_actions=actions)
    _, status, usage = os.wait4(pid, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, peak, status


if __name__ == "__main__":
    job = json.load(sys.stdin)
    print(json.dumps([[once(*pair) for pair in job["commands"]] for _ in range(job["rounds"])]))
