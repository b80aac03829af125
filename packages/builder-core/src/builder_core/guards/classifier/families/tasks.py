"""Task runners and JavaScript package managers. The name of a task is all that shows."""

from __future__ import annotations

from builder_core.guards.classifier import fallback
from builder_core.guards.classifier.call import Call
from builder_core.guards.classifier.classify import INDEX, of_command
from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.table import Tool
from builder_core.guards.classifier.verbs import names
from builder_core.shell.command import Command

_SCOPES = "-w --workspace --filter -F --prefix -C --dir --cwd"
_CHANGES = "add|rm|remove|set|create|destroy|grant|revoke|public|restricted"
_NPM = Tool(
    f"publish unpublish deprecate undeprecate star unstar npm.publish npm.tag|owner.{_CHANGES}"
    f" dist-tag|dist-tags|tag|owner|access|team|org|token|hook|profile.{_CHANGES}"
    " workspace.*.publish workspace.*.npm.publish recursive.publish",
    endpoint="--registry $npm_config_registry $NPM_CONFIG_REGISTRY",
    where="-w --workspace --filter -F --prefix -C --dir --cwd",
    name="npm",
)
#: Their own subcommands, whose arguments are packages and not tasks.
_BUILT_IN = names("""
    add install i remove rm uninstall update up upgrade why info view list ls link unlink create
    init config set test publish npm pack patch import outdated audit
""")
_MAKE = "-C -f --file --directory -I -o -W"

#: For each runner: the options with a value, and those with which it runs nothing.
# fmt: off
RUNNERS = {
    "make gmake": (_MAKE, "-n --just-print --recon -q --question -v"),
    "just": ("-f --justfile -d --working-directory", "-n -l -s --show --summary --dump --evaluate"),
    "task go-task": ("-d --dir -t --taskfile", "-n -l -a --list-all --summary --status"),
    "rake": ("-f -C -r", "-n -T -D -P -W --tasks --describe"),
    "gradle gradlew": ("-p -x --exclude-task --tests -b --task --args --configuration", "-m"),
    "mvn mvnw": ("-f -pl -P -s --projects -T -rf", ""),
    "sbt mill lein ant": ("-f", ""),
    "invoke inv fab poe doit mage grunt gulp": ("-c -f -H", "-l"),
    "tox nox": ("-c -f -k", "-l"),
    "turbo nx moon mise composer bazel bazelisk": ("--filter -F -p --projects --exclude", ""),
}
# fmt: on
TOOLS = {program: row for programs, row in RUNNERS.items() for program in programs.split()}


def sends(command: Command) -> list[Send]:
    program = command.program
    if program not in TOOLS:
        return _NPM.judge(command, "publish") or _script(Call(command, _SCOPES))
    valued, idle = TOOLS[program]
    call = Call(command, valued + " -e -s -t --target" * (program in ("tox", "nox", "nx")))
    if call.has("-h", *idle.split()):
        return []
    targets = [word for word in call.operands if "=" not in word]
    if program in ("tox", "nox", "nx"):
        chosen = call.values("-e", "-s", "-t", "--target")
        targets = [name for word in chosen for name in word.split(",")] or targets
    if program in ("composer", "bazel", "bazelisk", "mise", "moon", "turbo", "nx", "just"):
        # Their other words are packages, projects or the arguments of the task.
        runs = targets[:1] in (["run"], ["run-script"])
        targets = targets[1 : None if program == "turbo" else 2] if runs else targets[:1]
    elif program in ("mvn", "mvnw"):
        goals = ("deploy", "deploy-file", "perform", "prepare", "push", "site-deploy", "publish")
        found = [t for t in targets if t.rpartition(":")[2] in goals or t.endswith("jib:build")]
        if not found or call.is_on(["-DdryRun", "-Dmaven.deploy.skip"]) or call.asks_for_help:
            return []
        return call.send("publish", "maven:", call.folder(), why=f"{found[0][:60]} publishes")
    elif program.startswith("gradle"):
        last = (target.rpartition(":")[2] for target in targets)
        targets = ["publish" if name == "jib" else name for name in last]
    return _targets(call, program.removesuffix("w"), targets)


def _script(call: Call) -> list[Send]:
    words = call.operands
    program = call.command.program
    if words[:1] == ["workspace"]:
        words = words[2:]
    elif words[:2] == ["workspaces", "foreach"]:
        words = words[2:]
        if words[-1:] == ["publish"] and not fallback.pretends(call):
            return call.send("publish", "npm:", call.folder(), why="it publishes each workspace")
    if words[:1] in (["run"], ["run-script"]):
        words = words[1:]
    elif not words or program == "npm" or words[0] in _BUILT_IN:
        return []
    elif program == "pnpm" and words[0] == "deploy":
        # Its own `deploy` copies a package to a folder.
        return []
    if words and INDEX.get(words[0], "tasks") != "tasks" and program != "npm":
        # With no script of that name, these run the program from the project's packages.
        outer = call.command
        words = outer.words[outer.words.index(words[0], 1) :]
        return of_command(Command(words, cwd=outer.cwd, env=outer.env, via=outer.via))
    if program == "bun" and words and words[0] != fallback.stem(words[0]):
        words = [fallback.stem(words[0]), *words[1:]]
    return _targets(call, "npm run", words[:1])


def _targets(call: Call, runner: str, targets: list[str]) -> list[Send]:
    found: list[Send] = []
    if fallback.pretends(call) or {"--dry-run", "--help"}.intersection(call.operands):
        return found
    for target in dict.fromkeys(targets[:100]):
        # A target with an ending is a file to build.
        is_file = "/" in target and "." in target.rpartition("/")[2]
        verb = None if is_file else fallback.verb_of(target[:200])
        if verb:
            why = f'"{verb}" in the name of the task says that it sends'
            found += call.send("other", f"{runner} ", target, why=why)
    return found
