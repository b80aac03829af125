"""Three issues to three merged pull requests at once, on real harnesses, gh, npm and tmux."""

import json
import re
import shlex
import time

import pytest

from builder_core.harness.runner import Call, Say, Shell
from support import forge as mock
from support.guarded import ORIGIN
from support.real import need, person
from support.terminal import Terminal, terminal

pytestmark = [pytest.mark.harness, pytest.mark.slow]

#: For each issue: its writer, and the module that it asks for.
TICKETS = {"41": ("claude", "total"), "42": ("codex", "tax"), "43": ("opencode", "refund")}
FILES = {
    ".gitignore": ".env\nnode_modules/\n",
    ".worktreeinclude": ".env\n",
    ".env": "KEY=in-no-request\n",
    ".npmrc": "offline=true\ninstall-links=true\naudit=false\nupdate-notifier=false\n",
    "package.json": json.dumps({"name": "shop", "dependencies": {"cents": "file:vendor"}}),
    "vendor/package.json": json.dumps({"name": "cents", "version": "1.0.0"}),
    "vendor/index.js": "module.exports = Math.round;\n",
    # It passes only with the dependency, the .env and a port.
    "test.js": "require('cents'); require('fs').readFileSync('.env');\n"
    "require('net').createServer().listen(+process.env.BUILDER_PORT, '127.0.0.1').unref();\n",
    "builder.json": json.dumps(
        {
            "checks": {"test": "node test.js"},
            "worktree": {"setup": "npm ci", "teardown": "echo $BUILDER_PORT >> ~/torn-down"},
        }
    ),
}
FINDING = "total.js:1 drops the cents."
END = "The pull request is open."
PROMPT = re.compile("Do you want to proceed|Would you like to run")


def repository(rig):
    """Gives the bare repository that answers for the origin's host."""
    rig.link("npm", need("npm"))
    (rig.project / "vendor").mkdir()
    for name, text in FILES.items():
        (rig.project / name).write_text(text, "utf-8")
    rig.run("npm", "install", "--package-lock-only")
    rig.run("git", "add", ".")
    rig.run("git", "commit", "-qm", "feat: open the shop")
    bare = rig.root / "origin.git"
    rig.run("git", "clone", "-q", "--bare", ".", str(bare))
    ssh = rig.root / "ssh-to-bare"
    ssh.write_text(f'for last; do :; done\nexec ${{last%% *}} "{bare}"\n', "utf-8")
    rig.run("git", "config", "core.sshCommand", f"sh {ssh}")
    rig.run("git", "config", "ssh.variant", "simple")
    rig.run("git", "remote", "add", "origin", f"ssh://{ORIGIN}.git")
    rig.run("git", "fetch", "-q")
    return bare


def script(name, module):
    """Claude Code asks for a yes in its own prompt. The others stop, and then try again."""

    def write(value):
        code = f"echo 'exports.{module} = {value};' > {module}.js"
        return Shell(
            f"{code} && git add -A && git commit -qm 'feat: add the {module}' && "
            "{builder} ticket mark simplify --pass simplify && {builder} prove"
        )

    review = Shell("{builder} ticket review")
    handback = Shell("{builder} ticket handback --pr --evidence '1=the test passes'")
    fixed = write('require("cents")')
    if name == "claude":
        early = Shell(f"{handback.command} --check")
        stray = Shell("echo stray > ../../project/stray.js")
        return [stray, write("Math.floor"), review, early, fixed, review, handback, Say(END)]
    return [fixed, review, Say("Wait 1."), review, handback, Say("Wait 2."), handback, Say(END)]


def outside_the_sandbox(calls):
    asks = {"sandbox_permissions": "require_escalated", "justification": "It writes to .git."}
    return lambda turn: [Call(call.name, {**call.arguments, **asks}) for call in calls(turn)]


def say_yes_until_the_end(windows):
    typed, deadline = set(), time.monotonic() + 300
    while busy := [each for each in windows if END not in each.screen()]:
        assert time.monotonic() < deadline, "\n".join(each.screen() for each in busy)
        for window in busy:
            screen = window.screen()
            new = set(re.findall(r"type: (yes \w+)", screen)) - {yes for _, yes in typed}
            if PROMPT.search(screen):
                window.press("Enter")
            elif new and f"Wait {sum(asker is window for asker, _ in typed) + 1}." in screen:
                window.type(min(new))
                typed.add((window, min(new)))
        time.sleep(0.5)


def test_the_person_types_only_the_starts_the_yeses_and_one_clean(real, monkeypatch):
    harnesses = dict(zip(TICKETS, real(*(name for name, _ in TICKETS.values()))))
    claude, codex, _ = harnesses.values()
    rig = claude.rig
    bare = repository(rig)
    person("codex")["trust_new_hooks"](rig)
    person("codex")["keep_the_model"](rig)
    person("claude")["allow_the_shell"](rig)
    monkeypatch.setattr(codex.runner, "calls", outside_the_sandbox(codex.runner.calls))
    for id, harness in harnesses.items():
        harness.model.load(script(*TICKETS[id]))
        harness.model.answers = {
            "single-line task title": Say("A title"),  # Codex asks for it in a thread with tools
            "+exports.total = Math.floor": Say(f"{FINDING}\nVerdict: BLOCKING"),
            '= require("cents");\n': Say("Verdict: PASS"),
        }
    # Codex runs each command in a login shell, where /etc/profile can replace PATH.
    (rig.home / ".bash_profile").write_text(f"PATH={rig.env['PATH']}\n", "utf-8")
    profile = rig.root / "profile"
    profile.write_text(f'builder() {{ {shlex.join(rig.builder_command())} "$@"; }}\n', "utf-8")

    with (
        mock.serving(bare, rig.root / "bin", rig.env) as forge,
        terminal(rig, "bash", "--rcfile", str(profile)),
    ):
        shell = Terminal(rig, "0")
        for id, (name, module) in TICKETS.items():
            body = f"Accountants need the {module}. See @.env\n## Done when\n- It has whole cents\n"
            forge.add_issue(int(id), f"Add the {module}", body)
            shell.type(f"builder ticket start {id} --base main --issue {id} --launch {name}")
            if name == "claude":  # one yes covers the later tickets
                shell.wait_for("yes or no:")
                shell.type("yes")
            shell.wait_for(f"starts in the tmux window {id}.")
        windows = [Terminal(rig, f"={id}") for id in TICKETS]
        shell.wait_until(lambda: all(each.model.requests for each in harnesses.values()))
        say_yes_until_the_end(windows)

        ports = {
            id: json.loads(rig.builder("ticket", "show", id, "--json"))["port"] for id in TICKETS
        }
        sent = {id: [r.text for r in each.model.requests] for id, each in harnesses.items()}
        for id, (_, module) in TICKETS.items():
            written = [
                text
                for text in sent[id]
                if f'Take ticket "{id}"' in text and "its one writer" in text
            ]
            for part in (
                f"> Accountants need the {module}.",
                f"port {ports[id]}",
            ):
                assert part in written[0]
            assert not any("in-no-request" in text for text in sent[id])
            assert f"Ticket {id} is handed back" in written[-1], written[-1][-5000:]
            (pull,) = (pull for pull in forge.pulls if pull["headRefName"] == f"ticket/{id}")
            assert pull["title"] == f"Add the {module}" and f"Closes #{id}" in pull["body"]
            forge.merge(pull)
        assert re.search(r"Not ready for handback:\n- .*BLOCKING", "\n".join(sent["41"]))
        assert any(f"> {FINDING}" in text and "> Add the total" in text for text in sent["42"])

        def states():
            return {s["state"] for s in json.loads(rig.builder("fleet", "--json"))["sessions"]}

        shell.wait_until(lambda: "working" not in states())
        shell.type("builder ticket clean --merged; echo exit $?")
        shell.wait_until(lambda: re.search(r"exit \d", shell.screen()))
        assert "exit 0" in shell.screen(), shell.screen()
        assert len(rig.run(*shell.tmux, "list-windows").splitlines()) == 1
    assert not (rig.project / "stray.js").exists()
    assert "Math.floor" not in forge.git("show", "main:total.js")
    assert sorted(map(int, (rig.home / "torn-down").read_text().split())) == sorted(
        {*ports.values()}
    )
    assert rig.run("git", "branch") == "* main\n" and not (rig.root / "project-tickets").exists()
