"""Notice a check in the agent's own shell calls. Each call comes this way, so it starts quickly."""

from __future__ import annotations

import os
import time

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.events import Event
from builder_core.system import cache, repository

#: To look for a job's end slows each later call, so builder gives up on one that shows none.
_JOB_SECONDS = 2 * 3600


def _might_check(event: Event) -> bool:
    if event.tool.kind != "shell":
        return False
    from builder_core import checks

    if checks.might_run(event.tool.command):
        return True
    root = repository.project_root(event.cwd)
    if not os.path.isfile(os.path.join(root, "builder.json")):
        return False
    from builder_core.config import Project

    try:
        named = Project(root).checks().values()
    except BuilderError:  # `builder prove` and the stop gate report it
        return False
    steps = (step.split() for text in named for step in text.split("&&"))
    programs = (os.path.basename(words[0]) for words in steps if words and words[0] != "cd")
    return any(program in event.tool.command for program in programs)


def _job_key(event: Event) -> str:
    return f"{event.session_key()}-{event.call_key()}"


def note_start(event: Event) -> None:
    """Also note the folder. After the call, a harness can give the one that a `cd` went to."""
    if not _might_check(event):
        return
    cache.put("checks", event.call_key(), event.cwd)
    if event.tool.job:  # no post-tool event may come
        call = [event.tool.command, event.cwd, time.time(), time.time()]
        cache.save("jobs", _job_key(event), {"job": event.tool.job, "call": call})


def record(event: Event) -> None:
    """Keep a receipt for each run in a call that has ended. A call that goes on is an open job."""
    if not _might_check(event):
        return
    from builder_core.record import sighting

    cwd = cache.read("checks", event.call_key()) or event.cwd
    started = cache.take("checks", event.call_key())
    cache.take("jobs", _job_key(event))
    registry.adapter(event.harness).confirm(event)
    folder = os.path.realpath(os.path.join(cwd, event.tool.cwd))
    call = sighting.Call(event.tool.command, folder, started, time.time())
    if not event.tool.job:
        sighting.keep(event, call, event.tool)
    elif sighting.find(call):
        fields = {"job": event.tool.job, "call": list(call)}
        cache.save("jobs", _job_key(event), fields)


def open_jobs(event: Event, since: float) -> list[str]:
    keys = (key for key in cache.keys("jobs") if key.startswith(event.session_key()))
    return [key for key in keys if (cache.made("jobs", key) or 0) > since]


def settle(event: Event) -> None:
    """Keep the receipts of each open job whose end the harness now shows."""
    for key in open_jobs(event, time.time() - _JOB_SECONDS):
        job = cache.load("jobs", key)
        end = registry.adapter(event.harness).finished(event, job["job"]) if job else None
        if end and cache.take("jobs", key):
            from builder_core.record import sighting

            end.ended = end.ended or time.time()
            call = sighting.Call(*job["call"])
            folder = os.path.realpath(os.path.join(call.cwd, end.cwd))
            sighting.keep(event, call._replace(cwd=folder), end)
