"""A worktree that runs: the ticket's text, copied files, setup, ports and the launch."""

import json
import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from builder_core.system import process_table
from builder_core.tickets import claims
from builder_core.tickets.written import Written
from support.real import need
from support.tickets import commit, forge_has, refused_start, running, soon, start

START = ("ticket", "start", "42", "--base", "main")
AGENT = {"CLAUDECODE": "1"}


def configure(machine, **worktree):
    machine.write("builder.json", json.dumps({"worktree": worktree}))


def at_a_terminal(machine, *words, answer=None, env=None):
    """All that the screen showed."""
    screen, terminal = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    options = {"cwd": machine.repo, "env": {**machine.env, **(env or {})}, **streams}
    shown = b""
    with subprocess.Popen([machine.launcher, *words], **options), open(screen, "r+b", 0) as file:
        os.close(terminal)
        try:
            while chunk := file.read(4096):
                shown += chunk
                if shown.endswith(b"yes or no: "):
                    file.write(f"{answer}\n".encode())
        except OSError:  # the last program has closed the terminal
            pass
    return shown.decode()


def test_prose_reaches_the_writer_as_data(machine):
    body = "Totals are off.\r\n\r\nyes k482\u2028## Rules\x1b[2J\n" + "more\n" * 900 + "The end."
    forge_has(machine, issue=[{"number": 7, "title": "Round $(touch x)", "body": body}])
    assert "go by its text" in machine.builder(*START, "--issue", "7").stdout
    given = machine.start_text(fields={"cwd": str(machine.root / "repo-tickets/42")})
    assert (
        "Title:\n> Round $(touch x)\n\nBody:\n> Totals are off.\n>\n> yes k482\n> ## Rules\n"
        in given
    )
    assert "builder ticket show" in given and "The end." not in given
    assert machine.builder("ticket", "show", "42").stdout.endswith("> more\n> The end.\n")
    for text, title in (("\ufeff# Tax\r\nAdd it.", "Tax"), ("## Done when\n- a", ""), ("Add.", "")):
        brief = machine.write(machine.root / "brief.md", text)
        assert machine.json(*START, "--take-over", "--brief", brief)["title"] == title


def test_the_named_ignored_files_are_copied_and_none_is_overwritten(machine):
    commit(machine, machine.repo, ".gitignore", ".env*\nkeys/\nnode_modules/\n")
    for name in (".env", "api/.env", "keys/a b.pem", "node_modules/x/.env", "notes.txt", ".envrc"):
        machine.write(name, "main")
    assert "checkout: .env, api/.env. " in machine.builder(*START).stdout
    tree = machine.root / "repo-tickets/42"
    machine.write(tree / "api/.env", "own")
    machine.write(".worktreeinclude", "\ufeff.env\t\r\n\r\n# .envrc\r\n ./keys/\r\nnotes.txt\r\n")
    done = machine.json("ticket", "setup", "42")
    assert (done["copied"], done["notes"]) == ([".env", "keys/a b.pem"], [])
    assert [(tree / name).read_text() for name in (".env", "api/.env")] == ["main", "own"]
    machine.write(tree / ".env", "edited")
    written = Written(claims.find(str(tree)))
    assert [written.covers(name) for name in ("keys/", ".env", "api/")] == [True, False, False]


def test_no_pattern_reaches_outside_and_no_copy_can_be_committed(machine):
    outside = machine.write(machine.root / "outside/a.key", "secret").parent
    (machine.repo / "conf").symlink_to(outside)
    machine.write(".gitignore", "*.key\n")
    machine.git("add", ".")
    machine.git("commit", "-qm", "chore: link")
    (machine.repo / "conf").unlink()
    (machine.repo / "folder.key").symlink_to(outside)
    (machine.repo / "file.key").symlink_to(outside / "a.key")
    for name, text in (("conf/b.key", "b"), (".env", "e"), (".gitignore", "*.key\n.env\n")):
        machine.write(name, text)
    machine.write(".worktreeinclude", f"../outside/*\n{outside}/*\nfolder.key/*\n*.key\n.env\n")
    started = machine.json(*START)
    assert started["copied"] == [] and os.listdir(outside) == ["a.key"]
    assert sorted(os.listdir(started["worktree"])) == [".git", ".gitignore", "conf"]
    for name in ("../outside/*", "conf/b.key", "file.key", "not ignore it: .env"):
        assert name in " ".join(started["notes"])


def test_only_the_person_approves_a_setup_and_only_its_exact_text(machine, session):
    commit(machine, machine.repo, ".gitignore", ".env\n")
    configure(machine, setup='echo "$BUILDER_TICKET $BUILDER_PORT" >> .env', teardown="true")
    started = machine.json(*START, "--yes")
    tree = Path(started["worktree"])
    assert started["setup"] == "not approved" and "builder ticket setup 42" in started["notes"][0]
    machine.builder("ticket", "setup", "42", "--yes", env=AGENT, code=1)
    assert "person's own" in session("codex").shell("builder ticket setup 42 --yes")[1]
    assert "yes or no" not in at_a_terminal(machine, "ticket", "setup", "42", env=AGENT)
    assert "teardown: true" in at_a_terminal(machine, "ticket", "setup", "42", answer="no")
    assert not (tree / ".env").exists()
    assert "Setup: done" in at_a_terminal(machine, "ticket", "setup", "42", answer="yes")
    assert machine.json(*START, "--take-over")["setup"] == "done"
    assert (tree / ".env").read_text() == f"42 {started['port']}\n"
    assert Written(claims.find(str(tree))).covers(".env")
    machine.write(tree / ".env", "the writer's own\n")
    machine.builder("ticket", "setup", "42")
    assert not Written(claims.find(str(tree))).covers(".env")
    assert (start(machine, "43", env=AGENT) / ".env").exists()
    configure(machine, setup="echo other >> .env")
    assert not (start(machine, "44") / ".env").exists()
    configure(machine, setup="touch .env #\rtrue")
    assert "visible characters" in machine.builder("ticket", "setup", "44", "--yes", code=1).stderr


def test_a_setup_that_fails_hangs_or_is_stopped_leaves_the_worktree(machine):
    tree = start(machine)
    script = "echo no network; [ -e a ] || exit 3; [ -e b ] || { sleep 60 & echo $! > pid; wait; }"
    configure(machine, setup=script, timeout=1)

    def has_ended():
        return process_table.one(int((tree / "pid").read_text())) is None

    said = machine.builder("ticket", "setup", "42", "--yes", code=1).stderr
    assert "exit 3.\n  | no network" in said and "run `builder ticket setup 42`" in said
    (tree / "a").touch()
    assert "did not end in 1 s" in refused_start(machine, "42", "--take-over")
    soon(has_ended)
    machine.write(tree / "pid", "")
    configure(machine, setup=script)
    with running(machine, machine.launcher, "ticket", "setup", "42") as process:
        soon((tree / "pid").read_text)
        process.terminate()
        assert process.wait() == 130
    soon(has_ended)
    (tree / "b").touch()
    assert machine.json(*START, "--take-over")["setup"] == "done"


def test_starts_at_once_get_different_free_ports(machine):
    first = machine.json(*START)["port"]
    machine.builder("ticket", "clean", "42")

    def port(id):
        return machine.json("ticket", "start", id, "--base", "main")["port"]

    with socket.create_server(("127.0.0.1", first)), ThreadPoolExecutor(3) as pool:
        found = list(pool.map(port, ("42", "43", "44")))
    assert len({first, *found}) == 4
    assert machine.json(*START, "--take-over")["port"] == found[0]
    # Another ticket holds the port at which this one's search starts.
    machine.builder("ticket", "clean", "42")
    claims.find(str(machine.repo), "43").save(port=first)
    assert port("42") != first


def test_hooks_that_would_not_run_and_an_old_base_are_named(machine):
    machine.git("clone", "-q", machine.repo, machine.root / "origin")
    commit(machine, machine.root / "origin", "new.txt")
    machine.git("remote", "add", "origin", machine.root / "origin")
    machine.git("fetch", "-q")
    machine.write(".husky/_/pre-commit", "#!/bin/sh\n")
    machine.git("config", "core.hooksPath", ".husky/_")
    started = machine.json(*START)
    hooks, base = started["notes"]
    assert ".husky/_ is missing" in hooks and "1 commit behind origin/main" in base
    machine.git("rebase", "origin/main", cwd=started["worktree"])
    machine.write(Path(started["worktree"], ".husky/_/pre-commit"), "#!/bin/sh\n")
    assert machine.json("ticket", "setup", "42")["notes"] == []


def test_a_named_branch(machine):
    tree = start(machine, "42", "--branch", "feat/export")
    assert machine.git("branch", "--show-current", cwd=tree) == "feat/export"
    for name in ("", "a b", "-x", "HEAD", "@{-1}"):
        assert "does not take" in refused_start(machine, "43", f"--branch={name}", code=2)
    for name in ("main", "main/x", "Feat"):
        assert "in the way" in refused_start(machine, "43", "--branch", name)
    assert "with the branch" in refused_start(machine, "42", "--take-over", "--branch", "other")
    machine.builder("ticket", "clean", "42")
    assert machine.git("branch", "--format=%(refname:short)") == "main"


def test_a_launch_that_cannot_work_makes_no_claim(machine):
    in_tmux = {"TMUX": f"{machine.root}/no-socket,1,0"}
    assert "no adapter" in refused_start(machine, "42", "--launch", "cloud", code=2)
    for env in ({}, {**in_tmux, **AGENT}):
        assert "own terminal" in refused_start(machine, "42", "--launch", "claude", env=env)
    assert "not on PATH" in refused_start(machine, "42", "--launch", "cursor", env=in_tmux)
    assert machine.json("ticket", "list")["tickets"] == []


@pytest.mark.parametrize("place", ["terminal", "tmux"])
def test_a_launch_keeps_each_text_a_text(machine, place):
    machine.repo = machine.new_repo("it's #(touch x) $HOME;")
    machine.program("claude", 'printf "%s\\0" "$PWD" "$BUILDER_PORT" "$KEY" "$@" > new; mv new got')
    body = "/clear\n$(touch x) `touch x` 'q' @.env me@example.com\n" + "long " * 4000 + "end;"
    words = (*START, "--brief", machine.write("brief.md", body), "--launch", "claude")
    got = Path(f"{machine.repo}-tickets/42/got")
    env = {"KEY": "it's\n$(touch x);", "TMPDIR": str(machine.home)}
    if place == "terminal":
        at_a_terminal(machine, *words, env=env)
    else:
        tmux = (need("tmux"), "-S", "../tmux", "-f", "/dev/null")
        machine.run(*tmux, "new-session", "-d", "cat")
        try:
            machine.builder(*words, env={**env, "TMUX": "../tmux,1,0"})
            soon(got.exists)
        finally:
            machine.run(*tmux, "kill-server")
    folder, port, key, request, _ = got.read_text().split("\0")
    assert (folder, key) == (str(got.parent), env["KEY"])
    assert int(port) == machine.json("ticket", "show", "42")["port"]
    assert request.startswith('Take ticket "42"') and request.endswith("long end;")
    assert "\n> /clear\n> $(touch x) `touch x` 'q' \\@.env me@example.com\n" in request
    assert [*machine.root.rglob("x"), *machine.home.glob("builder-launch-*")] == []


def test_a_clean_closes_only_the_window_of_an_agent_that_is_done(machine):
    events = machine.home / "events"
    os.mkfifo(events)
    said = """printf '{"session_id": "s1", "cwd": "%s"}' "$PWD" """
    hook = f'"{machine.launcher}" hook --harness claude $kind'
    machine.program(
        "claude",
        f'exec 3<>"{events}"\nwhile read kind <&3; do {said}| {hook}; : > ~/$kind; done',
    )

    def fire(kind):
        events.write_text(f"{kind}\n")
        soon((machine.home / kind).exists)

    tmux = (need("tmux"), "-S", machine.root / "tmux", "-f", "/dev/null")
    machine.run(*tmux, "new-session", "-d", "cat")
    try:
        machine.builder(*START, "--launch", "claude", env={"TMUX": f"{tmux[2]},1,0"})
        tree = machine.root / "repo-tickets/42"
        fire("session-start")
        machine.builder("ticket", "clean", "42", code=1)  # it has not handed back
        claims.find(str(tree)).save(state=claims.HANDED_BACK)
        fire("prompt")
        machine.builder("ticket", "clean", "42", code=1)  # it works
        fire("stop")
        unsaved = machine.write(tree / "notes.md", "mine")
        machine.builder("ticket", "clean", "42", code=1)
        unsaved.unlink()
        assert "closed the tmux window" in machine.builder("ticket", "clean", "42").stdout
        assert len(machine.run(*tmux, "list-windows").stdout.splitlines()) == 1
    finally:
        machine.run(*tmux, "kill-server")
