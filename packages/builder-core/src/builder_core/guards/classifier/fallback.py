"""Judge a program, a script or a task that no table knows, by its verb.

Most unknown programs are harmless, so only a clear sign counts.
"""

from __future__ import annotations

from builder_core.guards.classifier.call import Call, host_of, is_here
from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.verbs import PREPARES, READS, SENDS, WRITES, names, parts
from builder_core.shell.command import Command

#: After a sending verb, these say that nothing goes out: `deploy-check`, `release-notes`.
_HARMLESS = names("""
    dry dryrun local locally localhost check checks validate verify lint status plan
    diff list ls show info log logs help template mock simulate history kind minikube k3d spec
    tests templates helper helpers utils parser size
""")
_NOT_RELEASED = names("""
    notes note build changelog version prepare prep bundle binary binaries archive debug test
    package artifacts lock name assets drafter tarball
""")
#: Things that exist only on a service.
_REMOTE_THINGS = names("""
    issue issues ticket tickets incident incidents alert alerts message messages msg email emails
    mail sms slack discord teams telegram jira webhook webhooks pr mr comment comments dns bucket
    s3 gcs cdn deployment deployments prod production staging remote cloud invoice customer
    subscription tweet channel announcement newsletter notification notifications github gitlab
    registry droplet tf terraform pulumi infra
""")
_EVENTS = (["hook"], ["hooks"], ["handle"], ["handler"], ["on"])
_REMOTE_STAGES = names("prod production staging stage live")
_STAGE = "--env --environment --stage --target --profile --context -e"
_SERVER = "--url --host --server --endpoint --endpoint-url --api-url --base-url --registry --remote"
_CREDENTIALS = ("--token", "--api-key", "--apikey", "--api-token", "--access-token", "--auth-token")
_SENDING_FLAGS = ("--push", "--publish", "--upload", "--deploy", "--send", "--submit")
_DRY = names("""
    --dry-run --dryrun --dry_run --dry --noop --no-op --simulate --what-if --check --local --list
    --validate --validate-only --preview-only --plan --offline --no-push --no-publish --no-upload
""")
#: With a remote stage these still work on this machine: `start:prod`, `install --env production`.
_RUNS_HERE = names("start run exec execute install launch stop new copy cp link save rebuild")
_CHANGES = (WRITES | {"seed"}) - _RUNS_HERE
#: The operands of a linter or a formatter are folders, and a folder can be named `deploy`.
_FILE_TOOLS = ("lint", "linter", "fmt", "format", "sort", "grep", "cop", "style", "conform")
_COPIES = names("mirror replicate sync copy cp transfer migrate")
_TARGET = "--to --dest --destination --target --target-url --dest-url"
_SCRIPTS = names("sh bash zsh py js mjs cjs ts mts rb pl php ps1 go exs r lua jar exe bat cmd")


def verb_of(name: str) -> str | None:
    """The verb by which the name of a script, a task or a subcommand says that it sends."""
    words = parts(name)[:12]
    prepared = False
    for place, word in enumerate(words):
        rest = words[place + 1 :]
        if word in ("and", "then", "n"):
            prepared = False
        elif word in SENDS:
            # `build-push` does both, but `build-release` names a kind of build.
            both = place and words[place - 1] == "build" and word in ("push", "publish", "deploy")
            if (prepared and not both) or _HARMLESS.intersection(words):
                continue
            if word == "release" and _NOT_RELEASED.intersection(rest):
                continue
            if word != "post" or "to" in rest or _REMOTE_THINGS.intersection(rest):
                return word
        elif word in PREPARES:
            prepared = True
    if _REMOTE_THINGS.intersection(words) and not _HARMLESS.intersection(words):
        first = next((word for word in words if word in _CHANGES or word in PREPARES), None)
        return first if first in _CHANGES else None
    return None


def stem(path: str) -> str:
    name = path.rstrip("/").rpartition("/")[2]
    base, _, ending = name.rpartition(".")
    return base if base and ending.lower() in _SCRIPTS else name


def pretends(call: Call) -> bool:
    """Whether the options or the variables ask for help, a dry run or a local server."""
    settings = {**call.command.env, **dict(w.split("=", 1) for w in call.operands if "=" in w)}
    dry = settings.get("DRY_RUN") or settings.get("DRYRUN") or ""
    if call.asks_for_help or call.is_on(_DRY) or dry.lower() in ("1", "true", "yes"):
        return True
    servers = _servers(call)
    local = call.setting(_STAGE) == "local" or settings.get("ENV") == "local"
    return local or (bool(servers) and all(map(is_here, servers)))


def _servers(call: Call) -> list[str]:
    urls = [w for w in call.operands if w.startswith(("http://", "https://")) and " " not in w]
    return call.values(*_SERVER.split()) + urls


def parse(command: Command) -> Call:
    return Call(command, f"{_STAGE} {_SERVER} -k -m -c -f -o --config --message --name --output")


def sends(command: Command) -> list[Send]:
    call = parse(command)
    name = stem(command.program)
    path = [word for word in call.operands[:4] if _is_name(word)]
    if call.operands and not _is_name(call.operands[0]):
        path = []
    if copies := _copies(call, [name, *path[:2]]):
        return copies
    verb = verb_of(name)
    if verb:
        if path and (path[0] in READS - {"test", "preview"} or path[0] in ("local", "init")):
            return []
        path = []
    elif name.endswith(_FILE_TOOLS) or path[:1] in (["vendor:publish"], ["g"]):
        return []
    elif not PREPARES.intersection(parts(name)[:1]) or name in ("dev", "build", "setup"):
        verb, path = _subcommand(call, name, path)
    if not verb or pretends(call) or command.words[-1] == "-h":
        return []
    label = " ".join([command.program, *path])
    server = next((host_of(url) for url in _servers(call) if not is_here(url)), None)
    why = f'"{verb}" in {label} says that it sends'
    # A name does not say where a script sends. It is still the one stable thing to put in a rule.
    known = not any(type(word) is not str for word in (command.words[0], *path))
    return call.send("other", "", label, server, why=why, exact=known)


def _copies(call: Call, path: list[str]) -> list[Send]:
    """A tool that copies from a source to a target sends if the target is on another machine."""
    words = parts(" ".join(path))
    verb = next((word for word in words if word in _COPIES), None)
    if not verb or READS.intersection(words) or pretends(call):
        return []
    places = [word for word in call.operands if word not in path]
    named = Call(call.command, _TARGET).setting(_TARGET)
    has_source = len(places) > 1 and any(sign in places[-2] for sign in "/.")
    target = named or (places[-1] if has_source and not call.has("--from", "--source") else "")
    if not ("://" in target or target.startswith("git@")) or is_here(target):
        return []
    return call.send("copy", "", target, why=f'"{verb}" has a target on another machine')


def _is_name(word: str) -> bool:
    """Files, settings and prose are not subcommands."""
    return len(word) < 60 and word.replace("-", "").replace("_", "").replace(":", "").isalnum()


def _names_an_event(word: str, before: list[str]) -> bool:
    """As in `hooks editor prompt-submit`: what happened, and not what the program does."""
    return parts(word)[:1] == ["on"] or any(parts(each)[-1:] in _EVENTS for each in before)


def _subcommand(call: Call, name: str, path: list[str]) -> tuple[str | None, list[str]]:
    """The verb that sends, and the subcommand up to it."""
    for place, word in enumerate(path):
        following = path[place + 1] if place + 1 < len(path) else ""
        first = (parts(word) or [""])[0]
        if place and first not in WRITES | PREPARES and _names_an_event(word, path[:place]):
            continue
        verb = "post" if word in ("post", "POST") else verb_of(word)
        if verb:
            # In `release list` and `deploy status`, the verb names a group.
            if following in PREPARES - {
                "test",
                "preview",
                "dev",
                "new",
                "add",
                "bundle",
                "package",
            }:
                return None, []
            return (None if following in _HARMLESS else verb), path[: place + 1]
        if first in _CHANGES:
            remote = (
                _REMOTE_THINGS.intersection(parts(" ".join([name, *path[: place + 2]])))
                or call.setting(_STAGE) in _REMOTE_STAGES
                or call.has("--prod", "--production", *_CREDENTIALS)
                or call.values(*_SERVER.split())
                or any(word.startswith(("s3://", "gs://")) for word in call.operands[-1:])
                or (first in ("put", "patch", "delete") and _servers(call))
            )
            return (first if remote else None), path[: place + 1]
        if first in PREPARES:
            if first not in ("build", "package", "bundle"):
                return None, []
            break
    flag = next((flag for flag in _SENDING_FLAGS if (flag, None) in call.pairs), None)
    return flag, path[:1]
