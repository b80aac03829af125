"""How each harness calls one hook: the event, the runner's arguments and the entry's keys."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from builder_core.errors import BuilderError
from builder_core.harness import registry
from builder_core.harness.surface import EVENTS, Hooks
from builder_core.sync.spec import Hook
from builder_core.text.quoting import shell_word

#: builder ends a slow script itself, and needs time to say so.
_SPARE_SECONDS = 5


class Call(NamedTuple):
    #: One of `EVENTS`, or the harness's own name of another.
    on: str
    #: The arguments after the hook's name.
    words: list[str]
    keys: dict[str, Any]


class LeftOut(NamedTuple):
    why: str
    #: The same holds on each harness but the hook's own.
    is_general: bool = True


def names(matcher: str) -> set[str]:
    return set(matcher.strip("^$()").split("|"))


def _matcher(form: Hooks, kinds: list[str]) -> dict[str, str]:
    """It only saves starts of builder, which filters again."""
    if not kinds or not set(kinds) <= set(form.matchers):
        return {}
    return {"matcher": "|".join(form.matchers[kind] for kind in dict.fromkeys(kinds))}


def _plain(form: Hooks, hook: Hook, run: str) -> Call | LeftOut:
    kind = "mcp" if "/" in (hook.tool or "") else hook.tool
    if kind and form.matchers and kind not in form.matchers:
        return LeftOut(f"it has no {kind} tool that a hook can see", is_general=False)
    tool = ["--tool", hook.tool] if hook.tool else []
    keys = {"timeout": hook.timeout + _SPARE_SECONDS, **_matcher(form, [kind] if kind else [])}
    return Call(hook.on, [*tool, "--timeout", str(hook.timeout), f"--run={run}"], keys)


def _kinds(own: Hooks, matcher: str) -> list[str]:
    """The kind of tool for each name in a matcher. It is empty text where that is not known."""
    known = {name: kind for kind, listed in own.matchers.items() for name in names(listed)}
    return [known.get(re.sub(r"^mcp__[\w.*-]+$", "mcp__.*", name), "") for name in names(matcher)]


def _translated(form: Hooks, own: Hooks, hook: Hook, run: str) -> Call | LeftOut:
    source = hook.written_for or ""
    habits = registry.scripts(source)
    if habits is None:
        return LeftOut("builder cannot give its payload")
    events = {**{name: kind for kind, name in own.events.items()}, **habits.MORE_EVENTS}
    on = hook.on if hook.on in EVENTS else events.get(hook.on)
    if on is None:
        return LeftOut(f"builder does not translate the event {hook.on}")
    idle = ("cwd", *habits.IDLE_OPTIONS)
    if active := [key for key, value in hook.options.items() if value and key not in idle]:
        return LeftOut(f'builder does not translate the option "{active[0]}"')
    matcher = "" if hook.matcher in (None, "*") else hook.matcher or ""
    try:
        re.compile(matcher)
    except re.error:
        return LeftOut("builder cannot read its matcher")
    is_by_tool = on.endswith("-tool") and hook.on not in habits.MORE_EVENTS
    kinds = sorted(_kinds(own, matcher)) if is_by_tool else []
    if form.matchers and kinds and all(kinds):
        kinds = [kind for kind in kinds if kind in form.matchers]
        if not kinds:
            return LeftOut("it has no such tool that a hook can see", is_general=False)
    seconds = hook.timeout if "timeout" in hook.model_fields_set else habits.SECONDS
    words = [f"--written-for={source}", *([f"--on={hook.on}"] if hook.on != on else [])]
    words += [f"--matcher={matcher}"] if matcher else []
    keys = {"timeout": seconds + _SPARE_SECONDS, **_matcher(form, kinds)}
    return Call(on, [*words, "--timeout", str(seconds), f"--run={run}"], keys)


def travels(hook: Hook) -> bool:
    """Whether builder can run it on another harness than the one that it was written for."""
    own = registry.surface(hook.written_for or "")
    return own is not None and isinstance(_translated(own.hooks, own.hooks, hook, hook.run), Call)


def call(harness: str, form: Hooks, name: str, hook: Hook, run: str) -> Call | LeftOut:
    if not hook.written_for:
        return _plain(form, hook, run)
    own = registry.surface(hook.written_for)
    if own is None or own.hooks.template:
        fit = [
            name for name, one in registry.every(registry.surface).items() if not one.hooks.template
        ]
        raise BuilderError(
            f'"hooks.{name}.written_for" in builder.json names no harness with a hooks file.',
            f"Give one of: {', '.join(fit)}.",
        )
    keys = dict(hook.options)
    if (folder := str(keys.pop("cwd", None) or ".")) != ".":
        run = f"cd {shell_word(folder)} || exit 1; {run}"
    found = _translated(form, own.hooks, hook, run)
    if harness != hook.written_for:
        return found
    keys.update({"timeout": hook.timeout} if "timeout" in hook.model_fields_set else {})
    keys.update({"matcher": hook.matcher} if hook.matcher else {})
    if isinstance(found, Call) and registry.adapter(harness).SHARED_HOOKS:
        return found._replace(keys=keys)
    on = next((kind for kind, event in form.events.items() if event == hook.on), hook.on)
    return Call(on, ["--own", f"--run={run}"], keys)
