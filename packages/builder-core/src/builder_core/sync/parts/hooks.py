"""Wire each of the team's hooks into each harness's own project file."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shlex
from collections.abc import Iterator
from typing import Any

from builder_core.harness import registry
from builder_core.harness.events import Event, Verdict
from builder_core.harness.surface import EVENTS, PERMISSIONS_HOOK, RUNNER, Hooks, hook_mark
from builder_core.sync import ignoring, places, sources
from builder_core.sync.parts import hook_calls
from builder_core.sync.parts.hook_calls import names
from builder_core.sync.projection import Projection
from builder_core.sync.spec import Hook
from builder_core.sync.wants import Drift, Entry, Note, Want
from builder_core.system import files
from builder_core.text import jsonc
from builder_core.text.quoting import shell_word

_BARE = re.compile(r"[\w.=-]+", re.A)
_PLACE = "[/* hooks */]"
_REMINDER = ".builder/reminder.txt"
#: No hook in builder.json can have this name.
_REMINDER_HOOK = ".reminder"
_ABSENT = (
    "The hooks of this repository do not run, because builder is not installed. "
    "In a clone of builder, run: uv tool install . && builder install"
)


def from_root(form: Hooks, name: str) -> str:
    """The start of a command that runs a file of the repository, from any of its folders."""
    start = f"${{{form.folder_variable}:-.}}" if form.folder_variable else "."
    return f'"$(git -C "{start}" rev-parse --show-toplevel 2>/dev/null || echo "{start}")/{name}"'


def add(out: Projection, form: Hooks, on: str, handler: dict[str, Any], mark: str) -> None:
    """Add a handler to a hooks file. A "matcher" in it moves to its group, if it has one."""
    value = {**dict(form.handler), **handler}
    if (on if on in EVENTS else "stop") in form.grouped:
        matcher = {"matcher": value.pop("matcher")} if "matcher" in value else {}
        value = {**matcher, "hooks": [value]}
    want = out.want(form.file, "json")
    want.header = form.header
    want.entries.append(Entry((*form.key, form.events.get(on, on)), value, mark))


def handlers(
    root: str, form: Hooks, text: str | None = None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """The person's own handlers, each with its event's native name and its group's matcher."""
    try:
        text = places.text(root, form.file) if text is None else text
        events = jsonc.loads("" if form.template else text or "")
        for key in form.key:
            events = events.get(key, {})
        for event, entries in events.items():
            for entry in entries:
                for handler in entry.get("hooks", [entry]):
                    if ".builder/" not in handler.get("command", ".builder/"):
                        yield event, {"matcher": entry.get("matcher"), **handler}
    except (ValueError, TypeError, AttributeError, RecursionError):
        return  # the edit of that file names the fault


def portable_command(form: Hooks, command: str) -> str:
    """A handler's command, as it would start at the repository's root."""
    run = re.sub(rf'"?\$\{{?{form.folder_variable or "_"}\}}?"?/', "", command.strip())
    return run.replace('"', "", run.count('"') % 2).removeprefix("./")


def tool_of(form: Hooks, handler: dict[str, Any]) -> str | None:
    """None for each tool. A matcher that fits no one kind of tool comes back as it is."""
    matcher = str(handler["matcher"] or "*")
    kinds = (tool for tool, own in form.matchers.items() if names(matcher) <= names(own))
    return None if matcher in ("*", ".*") else next(kinds, f"matcher {matcher}")


def _does_the_job(form: Hooks, handler: dict[str, Any], hook: Hook, script: str) -> bool:
    """It runs this script with these arguments, and for this tool."""
    texts = (handler["command"], hook.run)
    theirs, ours = (re.sub("[\"']", "", portable_command(form, text)) for text in texts)
    if hook.written_for and theirs.split() == ours.split():
        return (handler["matcher"] or "*") == (hook.matcher or "*")
    call = re.escape(" ".join((script + ours.partition(script)[2]).split()))
    if not re.search(rf"(^|\s|[)}}]/|\$\w+/)(\./)?{call}$", " ".join(theirs.split())):
        return False
    tool = tool_of(form, handler)
    shared = names(str(handler["matcher"])) & names(form.matchers.get(hook.tool or "", "-"))
    shared |= names(str(handler["matcher"])) & names(hook.matcher or "-")
    return tool is None or bool(shared) or not hook.on.endswith("-tool")


def _command(form: Hooks, words: list[str]) -> str:
    # One harness strips comments from its file with no regard for strings.
    rest = " ".join(word if _BARE.fullmatch(word) else shell_word(word) for word in words[:-1])
    text = f"{rest} {shell_word(words[-1])}".replace("/*", "/''*")
    return " ".join([from_root(form, RUNNER), text.replace("//", "/''/").replace("//", "/''/")])


def _shell_text(name: str) -> str:
    return files.read(os.path.join(os.path.dirname(__file__), name))


def _runner(out: Projection) -> str:
    lines = [_shell_text("hook.sh").rstrip()]
    if any(hook.written_for in out.surfaces for hook in out.spec.hooks.values()):
        lines[0] = lines[0].replace("said=\n", _shell_text("own_hook.sh") + "said=\n")
    lines += [f'[ -n "$said" ] || said={shell_word(_ABSENT)}', 'echo "$said" >&2', "case $1 in"]
    for harness in out.surfaces:
        answer = registry.adapter(harness).render(Event("prompt"), Verdict(notice=_ABSENT))
        if _ABSENT in answer:
            words = '"$said"'.join(map(shell_word, answer.split(_ABSENT)))
            lines.append(f"  {harness}) echo {words} ;;")
    strict = [name for name, surface in out.surfaces.items() if surface.hooks.denies_on_failure]
    end = ["  *) exit 1 ;;", "esac", ""]
    earlier = "\n".join([*lines, *end])
    if strict and places.text(out.root, RUNNER) == earlier:  # an upgrade of builder makes no drift
        fix = f"To mend that, delete {RUNNER} and run `builder sync --force`."
        out.note(strict[0], f"It denies each call of a teammate who lacks builder. {fix}")
        return earlier
    return "\n".join([*lines, *(f'  {name}) [ "$2" = pre-tool ] ;;' for name in strict), *end])


def _first_line(path: str, coming: Want | None) -> bytes:
    """Only one that names an interpreter."""
    if coming or not os.path.isfile(path):
        line = ((coming and coming.body) or "").partition("\n")[0].encode("utf-8", "replace")
    else:
        with open(path, "rb") as file:
            line = file.readline(200)
    return line if line.startswith(b"#!") else b""


def _run(out: Projection, name: str, hook: Hook) -> str:
    """The hook's shell command. It also checks the script."""
    script = sources.script(out.root, hook.run) if hook.options.get("cwd", ".") == "." else None
    path = os.path.join(out.root, script or "")
    coming = out.wants.get(script or "")
    can_run = coming.is_executable if coming else os.access(path, os.X_OK)
    if script and not coming and not os.path.exists(path):
        if not ignoring.by_the_person(out.root, [script], ()):  # else a build makes it
            out.faults.append(Drift("script-gone", script, f"hooks.{name}.run in builder.json"))
    elif script and hook.run.lstrip("'\"").startswith(script):
        if not can_run:
            out.note(None, f"The hook {name} cannot run. Run `chmod +x {shlex.quote(script)}`.")
        elif b"\r" in _first_line(path, coming):
            fix = "Save it with LF, and give it `eol=lf` in .gitattributes."
            out.note(None, f"The hook {name} cannot run: {script} has CRLF line ends. {fix}")
    if script == hook.run and (" " in script or "/" not in script):
        return shell_word(os.path.join(".", script))
    return hook.run


def _can_wire(
    out: Projection,
    harness: str,
    name: str,
    hook: Hook,
    theirs: list[tuple[str, dict[str, Any]]],
) -> bool:
    """The hook's `on` is its event on this harness."""
    form, is_own = out.surfaces[harness].hooks, harness == hook.written_for
    if name == PERMISSIONS_HOOK:
        return harness in out.held_on
    if hook.on not in form.events and not is_own:
        out.note(harness, f"The hook {name} is left out, because it has no {hook.on} event.")
        return False
    script = os.path.normpath(sources.script(out.root, hook.run) or "")
    script = "the same command" if script == "." else script
    for event, handler in theirs:
        if event == form.events.get(hook.on, hook.on) and _does_the_job(
            form, handler, hook, script
        ):
            out.note(harness, f"Your own entry in {form.file} runs {script}, so builder adds none.")
            return False
    if is_own:
        return True
    if name == _REMINDER_HOOK:
        if hook.on not in form.informs:
            out.note(harness, "The reminder is left out, because it takes no text with a prompt.")
        return hook.on in form.informs
    if hook.on in ("prompt", "pre-tool", "stop") and hook.on not in form.blocks:
        out.note(harness, f"The hook {name} runs, but it cannot block at {hook.on}.")
    elif hook.on not in ("pre-tool", "stop", *form.informs):
        out.note(harness, f"The text of the hook {name} may not reach the agent at {hook.on}.")
    return True


def _note_loss(
    out: Projection, harness: str, name: str, hook: Hook, loss: hook_calls.LeftOut
) -> None:
    note = Note(harness, f"The hook {name} is left out, because {loss.why}.")
    if loss.is_general and hook.written_for:
        title = registry.adapter(hook.written_for).TITLE
        note = Note(None, f"The hook {name} is for {title} alone, because {loss.why}.")
    if note not in out.notes:
        out.note(*note)


def _from_template(out: Projection, harness: str, form: Hooks, listed: list[list[str]]) -> str:
    """What an earlier release wrote for these hooks is no drift. Only `builder sync` renews it."""
    rows = "[\n" + "".join(f"  {json.dumps(words)},\n" for words in listed) + "]"
    now = (places.text(out.root, form.file) or "").replace("\r\n", "\n")
    digest = hashlib.sha256(now.replace(rows, _PLACE).encode(errors="replace")).hexdigest()
    lack = dict(form.earlier_templates).get(digest)
    if lack and not out.renews:
        out.note(harness, f"{form.file} is from an earlier release: {lack}. Run `builder sync`.")
        return now
    return files.read(registry.file(harness, form.template)).replace(_PLACE, rows)


def project(out: Projection) -> None:
    hooks = dict(out.spec.hooks)
    if out.spec.reminder:
        out.file(_REMINDER, out.spec.reminder.strip() + "\n")
        hooks[_REMINDER_HOOK] = Hook(on="prompt", run=f"cat {_REMINDER}")
    if out.held_on:  # only a builder that knows no permissions runs this command
        hooks[PERMISSIONS_HOOK] = Hook(on="pre-tool", run="echo Upgrade builder >&2; exit 1")
    runs = {name: _run(out, name, hook) for name, hook in hooks.items()}
    is_wired = False
    for harness, surface in out.surfaces.items():
        form, listed = surface.hooks, []
        theirs = list(handlers(out.root, form, out.text(form.file))) if hooks else []
        for name, hook in hooks.items():
            if out.stands(harness, "hooks", name):
                continue
            call = hook_calls.call(harness, form, name, hook, runs[name])
            if isinstance(call, hook_calls.LeftOut):
                _note_loss(out, harness, name, hook, call)
                continue
            if not _can_wire(out, harness, name, hook.model_copy(update={"on": call.on}), theirs):
                continue
            is_wired = True
            words = [harness, call.on, name, *call.words]
            words[-1:-1] = [
                f"--not-for={guest}"
                for guest, its in out.surfaces.items()
                if form.file in its.hooks.borrowed and out.stands(guest, "hooks", name)
            ]
            if form.template:
                listed.append(words)
                continue
            handler = {"command": _command(form, words), **call.keys}
            add(out, form, call.on, handler, hook_mark(harness, call.on, name))
        if listed:
            out.file(form.file, _from_template(out, harness, form, listed))
    if is_wired:
        out.file(RUNNER, _runner(out), is_executable=True)
    # With CRLF from git's autocrlf, a script of builder's would not start.
    folder = os.path.dirname(RUNNER)
    scripts = [n for n, w in out.wants.items() if w.is_executable and os.path.dirname(n) == folder]
    if scripts:
        rules = (f"/{os.path.basename(name)} text eol=lf\n" for name in sorted(scripts))
        out.file(f"{folder}/.gitattributes", "".join(rules))
