"""What sync writes for the bootstrap, and the script's choices.

A stand-in for one harness keeps these quick. tests/real/test_bootstrap.py has the real ones.
"""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.machine import commit
from support.teams import Team

URL = "https://git.example.invalid/acme/builder.git"
STAND_IN = """#!/usr/bin/env -S python3 -I -S
import json, os, sys
path, words = os.path.expanduser("~/.claude/plugins/installed_plugins.json"), sys.argv[2:]
with open(os.path.expanduser("~/calls"), "a") as calls:
    print(json.dumps(words), file=calls)
state = json.load(open(path))
if "list" in words:
    sys.exit(print(json.dumps(state["markets" if "marketplace" in words else "plugins"])))
if words[0] == "install":
    exec(os.environ.get("AT_INSTALL", ""))
    state["plugins"] = [{"id": "builder@builder", "version": "2.0.0", "enabled": True}]
elif words[1] == "add":
    state["markets"] = [{"name": "builder", "url": words[-1].partition("#")[0]}]
else:
    state = {"markets": [], "plugins": []}
json.dump(state, open(path, "w"))
"""


class Teammate:
    """The source is a folder, which git's config puts in the place of the URL."""

    def __init__(self, machine, url=URL, ref="v2.0.0", **more):
        self.machine, self.source = machine, machine.new_repo("source")
        machine.write(self.source / ".claude-plugin/plugin.json", '{"version": "2.0.0"}')
        for words in (["add", "."], ["commit", "-qm", "two"], ["tag", ref]):
            machine.git(*words, cwd=self.source)
        machine.git("config", "--global", f"url.{self.source}.insteadOf", url)
        machine.write(machine.bin / "claude", STAND_IN).chmod(0o755)
        self.has()
        sync(machine, {"url": url, "ref": ref, **more})

    def has(self, version=None, source=None, **row):
        plugin = {"id": "builder@builder", "version": version, "enabled": True, **row}
        market = {"name": "builder", **(source or {"url": URL})}
        state = {"plugins": [plugin] * bool(version), "markets": [market] * bool(version or source)}
        path = self.machine.home / ".claude/plugins/installed_plugins.json"
        self.machine.write(path, json.dumps(state))

    def hook(self, event, fields=None, **env):
        """Run the committed command, as the harness does."""
        machine = self.machine
        hooks = json.loads((machine.repo / ".claude/settings.json").read_text())["hooks"]
        env = {"CLAUDECODE": 1, "CLAUDE_CODE_SESSION_ID": "s1", **env}
        result = machine.run(
            *("sh", "-c", hooks[event][0]["hooks"][0]["command"]),
            stdin=json.dumps({"session_id": "s1", **(fields or {})}),
            cwd=machine.repo / ".claude",
            env=env,
        )
        assert result.returncode == 0 or "AT_INSTALL" in env, result.stderr
        return json.loads(result.stdout or "{}")

    def start(self, fields=None, **env):
        return self.hook("SessionStart", fields, **env).get("systemMessage", "")

    def blocked(self, **env):
        answer = self.hook("UserPromptSubmit", **env)
        assert answer == {} or answer["decision"] == "block"
        return answer.get("reason", "")

    def calls(self):
        log = self.machine.home / "calls"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return list(map(json.loads, lines))

    def changes(self):
        return [words for words in self.calls() if "list" not in words]


def sync(machine, bootstrap, *words, code=0, **settings):
    settings = {"harnesses": ["claude"], "bootstrap": bootstrap, **settings}
    machine.write("builder.json", json.dumps(settings))
    result = machine.tooling("sync", *words, code=code)
    return result.stdout + result.stderr


def test_sync_writes_checks_and_removes_the_bootstrap(machine):
    own = '{\r\n\t"hooks": {"SessionStart": [{"hooks": [{"command": "make hello"}]}]}\r\n}'
    settings = machine.write(".claude/settings.json", own)
    script, pin = machine.repo / ".builder/bootstrap.py", {"url": URL, "ref": "v2.0.0"}
    sync(machine, None)
    assert not script.exists()
    said = sync(machine, pin, harnesses=["claude", "codex", "opencode"])
    assert "opencode: It has no bootstrap" in said
    assert "make hello" in settings.read_text()

    # The hook entries stay as they are, so a new pin needs no new trust in them.
    newer = {**pin, "ref": "v3.0.0"}
    said = sync(machine, newer, "--check", code=1, harnesses=["claude", "codex", "opencode"])
    assert said.splitlines() == ["stale: .builder/bootstrap.py", "Run `builder sync`."]
    sync(machine, pin, "--remove")
    assert settings.read_bytes().decode() == own
    assert not script.exists() and not (machine.repo / ".codex").exists()
    assert "left out" in sync(machine, pin, generated="ignored")
    assert not script.exists()


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("url", ["--upload-pack=x", "-o@host:a", "git@-o:a", "git@host:-a", "ext::sh -c x"]),
        ("url", ["https://me:secret@host/a.git", "https://host/a", "https://host/a.git#b"]),
        ("ref", ["--upload-pack=x", "+main", "a:b", "v1.0.0 x", "v1.0.0\n"]),
        ("version", ["latest", "-1.0.0"]),
    ],
)
def test_a_pin_that_is_not_one_is_refused(field, values):
    from builder_core.errors import BuilderError
    from builder_core.sync import spec_file

    for value in values:
        pin = {"url": URL, "ref": "v2.0.0", field: value}
        with pytest.raises(BuilderError, match=f'Give "{field}"') as error:
            spec_file.parse({"bootstrap": pin}, "builder.json")
        assert "me:secret" not in str(error.value)


def test_odd_text_stays_text(machine):
    machine.repo = machine.repo.rename(machine.root / 'it\'s $(touch ran) "here"')
    url = 'git@host:a/"""+\\$(id>ran)\'{ref}@TEXT@'
    ref = 'v$(id>ran)`id`;"""\'{url}\u00e9'
    mate = Teammate(machine, url, ref, version="2.0.0")
    assert "is installed" in mate.start()
    assert mate.changes()[0] == ["marketplace", "add", "--", f"{url}#{ref}"]
    assert not list(machine.root.rglob("ran"))


def test_one_of_two_starts_installs_and_later_ones_do_nothing(machine):
    mate = Teammate(machine)
    outer = {"GIT_DIR": machine.repo / ".git", "GIT_WORK_TREE": machine.repo}
    with ThreadPoolExecutor() as pool:
        quiet, said = sorted(pool.map(lambda _: mate.start(**outer), range(2)))
    assert (quiet, len(mate.changes())) == ("", 2)
    assert said.endswith("Your step: start a new session, or type /reload-plugins in an open one.")
    assert not (machine.repo / ".git/FETCH_HEAD").exists()

    shutil.rmtree(mate.source)
    assert (mate.start(), mate.blocked(), mate.calls()) == ("", "", [])
    shutil.rmtree(machine.home / ".cache")
    assert (mate.start(), mate.changes()) == ("", [])
    mate.has()
    assert "not ready" in mate.start()


def test_a_failure_stops_each_prompt_until_the_fix_succeeds(machine):
    mate = Teammate(machine)
    mate.has("1.0.0")
    away = mate.source.rename(machine.root / "away")
    said = mate.start()
    assert "Check your network" in said
    away.rename(mate.source)
    assert mate.blocked() == said  # the prompt hook never fetches
    assert mate.changes() == []  # and the old version is still there
    assert mate.blocked(BUILDER_BOOTSTRAP="off") == ""

    fix = said.partition("in a terminal: ")[2].splitlines()[0]
    assert "2.0.0 is installed" in machine.run("sh", "-c", fix, cwd=machine.home).stdout
    assert mate.blocked() == ""


def test_a_failed_or_killed_install_stops_work_until_builder_is_there(machine):
    mate = Teammate(machine)
    mate.start(AT_INSTALL="sys.exit('No room at https://me:secret@host/')")
    assert "failed: No room at https://host/." in mate.blocked()
    mate.start(AT_INSTALL="sys.exit(os.kill(os.getppid(), 9))")
    assert "The last install did not end." in mate.blocked()
    mate.has("2.0.0")  # by hand
    assert mate.blocked() == ""


def test_a_ref_with_another_version_changes_nothing(machine):
    mate = Teammate(machine, ref="v3.0.0")
    assert "v3.0.0 has version '2.0.0'" in mate.start()
    assert mate.changes() == []


def test_the_marketplace_must_have_the_expected_source(machine):
    mate = Teammate(machine)
    for same in (
        "git@git.example.invalid:acme/builder",
        "https://t@GIT.example.invalid/acme/builder/",
    ):
        mate.has("2.0.0", {"url": same})
        assert mate.start() == ""
    for source, shown in [
        ({"url": "https://me:secret@git.example.invalid/x/builder.git"}, "git.example.invalid/x/"),
        ({"repo": "acme/builder"}, "github.com/acme/builder"),
        ({"package": "builder"}, "an unknown source"),
    ]:
        mate.has("2.0.0", source)
        assert f"comes from {shown}" in mate.start()
    assert "claude plugin marketplace remove builder" in mate.blocked()

    own = {"path": str(machine.home / ".local/share/builder/plugins/claude")}
    mate.has("1.0.0", own)
    assert "`builder install` gave you 1.0.0" in mate.start()
    assert (mate.start(), mate.blocked(), mate.changes()) == ("", "", [])


def test_the_choice_of_the_person_holds_before_any_install(machine):
    mate = Teammate(machine)
    settings = machine.home / ".claude/settings.json"
    machine.write(settings, '\ufeff{"enabledPlugins": {\r\n\t"builder@builder" : false}}')
    assert mate.start() == ""
    settings.unlink()
    machine.builder("off")
    assert (mate.start(), mate.changes()) == ("", [])
    machine.builder("on")

    # A hold keeps a version, but it does not keep builder away. Nor does another project's copy.
    machine.write(".builder/hold", "a" * 40)
    mate.has("1.0.0", projectPath=str(machine.home))
    assert "is installed" in mate.start()


def test_it_leaves_other_harnesses_and_running_work_alone(machine):
    mate = Teammate(machine)
    assert mate.start(CLAUDECODE=None) == ""
    assert mate.start({"session_id": "of a harness that this one started"}) == ""
    assert mate.start({"source": "compact"}) == ""
    assert (mate.blocked(), mate.calls()) == ("", [])

    (machine.bin / "claude").unlink()
    assert "claude is not on PATH" in mate.start()
    (machine.home / ".claude/plugins/cache/builder/builder/2.0.0").mkdir(parents=True)
    assert mate.blocked() == ""


def test_a_new_clone_gets_the_committed_pack_once(machine):
    mate, team = Teammate(machine), Team(machine)
    team.consumer(machine.repo, harnesses=["claude"], bootstrap={"url": URL, "ref": "v2.0.0"})
    team.run("install")
    commit(machine)
    team.publish({"docs/agents.md": "Later."})
    machine.git("clone", "-q", str(machine.repo), str(machine.root / "clone"))
    machine.repo = machine.root / "clone"
    assert "Install builder's package" in mate.start() and not mate.blocked()
    machine.program("builder", f'exec {sys.executable} -m builder_core "$@"')
    assert mate.start(BUILDER_BOOTSTRAP="off") == ""
    team.remote.rename(machine.root / "away")
    assert "cannot be fetched" in mate.start() and not mate.blocked()
    (machine.root / "away").rename(team.remote)
    assert "git gates are installed" in mate.start()
    assert team.revision() == team.first and machine.git("status", "--porcelain") == ""
    team.run("remove")
    assert mate.start() == "" and team.status("--offline")["gates"]
