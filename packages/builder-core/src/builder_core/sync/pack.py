"""One revision of a team's pack, and the setup that it gives with a repository's own."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from builder_core.config import PACK
from builder_core.harness.surface import PAGES
from builder_core.sync import entries, lock, places, sources, spec_file
from builder_core.sync.pages import Page
from builder_core.sync.places import Content
from builder_core.sync.sources import Setup, Skill
from builder_core.sync.spec import Hook, Server
from builder_core.text import masking

_SOURCE = "the pack's builder.json"
_OWN_ONLY = ("team", "markers", "decisions", "worktree")
#: The repository's entries join the pack's. Each other field of the repository replaces it.
_BY_NAME = ("mcp", "hooks", "checks")
_CONTENT = {"guidance", "skills", "schema_url", *PAGES}
#: What the hooks and the gates read from the pack.
_SETTINGS = {"checks", "commits", "gates"}
#: In a skill's page: a harness runs these commands, or lets the agent run them with no question.
_RUNS = re.compile(r"(?m)^(hooks|allowed-tools)[ \t]*:|(^|\s)!`|^```!")


class Pack:
    def __init__(self, folder: str, without: Collection[str] = ()) -> None:
        self.folder, self._scripts = folder, set[str]()
        if not os.path.isfile(os.path.join(folder, places.real_name(folder, spec_file.NAME))):
            raise spec_file.wrong(spec_file.NAME, "team", "The pack has no builder.json. Add one.")
        whole = sources.of_folder(folder, _SOURCE)
        #: The name of each entry, with those that the repository leaves out.
        self.names = list(entries.of(whole))
        self.setup = entries.without(whole, without)
        spec = self.setup.spec
        for name in _OWN_ONLY:
            if name in spec.model_fields_set:
                raise spec_file.wrong(_SOURCE, name, "Move it to each repository's builder.json.")
        for page in self.setup.pages:
            if page.fault:
                raise spec_file.wrong(_SOURCE, page.kind, f"Correct {page.file}: {page.fault}.")
        self.fields: dict[str, Any] = {
            **{name: getattr(spec, name) for name in spec.model_fields_set - _CONTENT},
            "mcp": {name: self._server(server) for name, server in spec.mcp.items()},
            "hooks": {name: self._hook(hook) for name, hook in spec.hooks.items()},
            "checks": {name: self._command(run) for name, run in spec.checks.items()},
        }
        #: A script can read the files beside it, so the repository gets a copy of each.
        self.files = self._beside_scripts() if self._scripts else {}

    def _beside_scripts(self) -> dict[str, Content]:
        """Without the files that serve only a checkout of the pack itself."""
        made = {".gitignore"} | {
            name
            for name, record in sources.owned(self.folder).items()
            if record.kind == "file" or (record.created and record.kind != "block")
        }
        return {
            name: content
            for name, content in sources.bundle(self.folder, ".").files.items()
            if name in self._scripts or not (name in made or name.startswith(".builder/"))
        }

    def _moved(self, path: str) -> str:
        """A file of the pack, as a repository reaches it. Each other path stays."""
        if os.path.isabs(path) or sources.script(self.folder, path) != path:
            return path
        name = places.real_name(self.folder, path)
        if not os.path.isfile(os.path.join(self.folder, name)):
            return path
        self._scripts.add(name)
        return f"{PACK}/{name}"

    def _command(self, run: str) -> str:
        script = sources.script(self.folder, run)
        return run.replace(script, self._moved(script), 1) if script else run

    def _hook(self, hook: Hook) -> Hook:
        return hook.model_copy(update={"run": self._command(hook.run)})

    def _server(self, server: Server) -> Server:
        if server.command is None:
            return server
        script = sources.script(self.folder, shlex.join([server.command, *server.args]))
        args = [self._moved(arg) if arg in (script, server.args[0]) else arg for arg in server.args]
        return server.model_copy(update={"command": self._moved(server.command), "args": args})

    def commands(self) -> dict[str, str]:
        """All that waits for an explicit install, by a name for each part."""
        spec = self.setup.spec
        found = {f"check {name}": run for name, run in spec.checks.items()}
        for name, hook in spec.hooks.items():
            tool = f" {hook.tool}" if hook.tool else ""
            own = hook.model_dump(exclude_defaults=True, exclude={"on", "tool", "run", "timeout"})
            more = f", {json.dumps(own)}" if own else ""
            found[f"hook {name}"] = f"{hook.run} (at {hook.on}{tool}, {hook.timeout} s{more})"
        for name, server in spec.mcp.items():
            pairs = [f"{key}={text}" for key, text in {**server.env, **server.headers}.items()]
            words = [*pairs, server.command or server.url or "", *server.args]
            found[f"MCP server {name}"] = shlex.join(words)
        rest = spec.model_dump(exclude_defaults=True, exclude={*_BY_NAME, *_CONTENT})
        found.update({f"setting {name}": json.dumps(value) for name, value in rest.items()})
        skills = tuple(os.path.normpath(top) + os.sep for top in spec.skills)
        for name, content in self.files.items():
            is_prose = name == spec_file.NAME or name.startswith(skills) or name.endswith(".md")
            if name in self._scripts or not is_prose:
                found[f"file {name}"] = lock.of_text(content.text)
        found.update({f"file {p.file}": _powers(p) for p in self.setup.pages if _powers(p)})
        for skill in self.setup.skills.values():
            place = os.path.relpath(skill.folder, os.path.realpath(self.folder))
            found.update({f"file {place}/{file}": text for file, text in _programs(skill).items()})
        return found


def _programs(skill: Skill | None) -> dict[str, str]:
    listed = skill.files.items() if skill else ()
    return {
        name: lock.of_text(file.text)
        for name, file in listed
        if file.is_executable
        or re.search(f"{sources.SCRIPT_END}$", name)
        or (name == "SKILL.md" and _RUNS.search(file.text))
    }


def _powers(page: Page | None) -> str:
    """A hash of a page that runs a command, or has a field that can give or limit a tool."""
    if page and (page.rest or page.is_read_only or _RUNS.search(page.body)):
        return lock.of_value(page)
    return ""


def changed_commands(old: Pack | None, new: Pack) -> list[str]:
    before, after, lines = old.commands() if old else {}, new.commands(), []
    for name, text in after.items():
        if before.get(name) != text:
            shown = "" if name.startswith("file ") else f": {masking.mask_prose(text)}"
            lines.append(f"{'changed' if name in before else 'new'} {name}{shown}")
    return lines + [f"removed {name}" for name in before if name not in after]


def _skills(latest: Pack, approved: Pack) -> dict[str, Skill]:
    """A skill whose programs have changed stays as it was approved."""
    found = {}
    for name, skill in latest.setup.skills.items():
        old = approved.setup.skills.get(name)
        if chosen := skill if _programs(skill) == _programs(old) else old:
            found[name] = chosen._replace(is_private=True)
    return found


def _pages(latest: Pack, approved: Pack) -> list[Page]:
    """As with a skill, one whose powers have changed stays as it was approved."""
    old = {(page.kind, page.name): page for page in approved.setup.pages}
    pairs = ((page, old.get((page.kind, page.name))) for page in latest.setup.pages)
    chosen = (new if _powers(new) == _powers(was) else was for new, was in pairs)
    return [page._replace(is_private=True) for page in chosen if page]


def merged(own: Setup, latest: Pack, approved: Pack) -> Setup:
    fields = dict(approved.fields)
    for name in own.spec.model_fields_set:
        value = getattr(own.spec, name)
        fields[name] = {**fields[name], **value} if name in _BY_NAME else value
    fields["permissions"] = approved.setup.spec.permissions.joined(own.spec.permissions)
    shared = approved.setup.spec.model_copy(update=approved.fields)
    settings = shared.model_dump(include=_SETTINGS, exclude_defaults=True)
    pack_files = {**approved.files, spec_file.NAME: Content(json.dumps(settings) + "\n")}
    texts = [text for text in (latest.setup.guidance, own.guidance) if text is not None]
    return replace(
        own,
        spec=own.spec.model_copy(update=fields),
        guidance="\n\n".join(filter(None, texts)) if texts else None,
        skills={**_skills(latest, approved), **own.skills},
        pages=[*own.pages, *_pages(latest, approved)],
        pack_files=pack_files if settings or approved.files else {},
        pack_servers={*approved.fields["mcp"]} - {*own.spec.mcp},
    )
