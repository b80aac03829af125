"""Container engines and image tools."""

from __future__ import annotations

from builder_core.guards.classifier.call import Call, host_of, is_here
from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.table import Tool, by_program
from builder_core.guards.classifier.verbs import READS, names
from builder_core.shell.command import Command
from builder_core.shell.options import Options

_VALUED = "--creds --dest-creds --src-creds --authfile --platform -u -p --key --artifact-type"

# fmt: off
TOOLS = by_program({
    "skopeo": Tool("copy sync delete", valued=_VALUED + " --src --dest"),
    "crane gcrane": Tool("push copy cp delete tag mutate append rebase flatten", valued=_VALUED),
    "oras": Tool("push attach cp copy tag manifest|blob.push|delete", valued=_VALUED),
    "regctl": Tool("image.copy|delete|import|mod tag.delete|rm artifact.put", valued=_VALUED),
    "cosign notation": Tool("sign attest attach.* upload.* copy clean",
                            valued=_VALUED + " --predicate --type"),
    "ko": Tool("build publish apply resolve", dry="-L --local"),
    "pack": Tool(flags="--publish"),
    "earthly depot": Tool(flags="--push"),
})
# fmt: on

_GLOBAL = "-H --host -c --context --config -l --log-level --connection --url -n --namespace"
_COMPOSE = names("-f --file -p --project-name --profile --env-file --project-directory")
_RUN = names("""
    -e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --net
    --mount --entrypoint --platform -l --label -h --hostname -m --memory --cpus --add-host --gpus
    --restart --pull --cap-add --cap-drop --device --tmpfs --shm-size --security-opt --ulimit --dns
    --link --volumes-from --index --log-driver --log-opt --pid --ipc --group-add --expose --userns
""")
_BUILD = names("-t --tag -o --output -f --file --build-arg --platform --target --cache-to --set")
_GROUPS = names("""
    image container compose buildx builder manifest volume network system stack service node plugin
    imagetools secret config swarm
""")
_LOOKS = (READS - {"pull"}) | names("ps images events port context save config services df")
_LOCAL_CONTEXTS = ("default", "desktop-", "colima", "orbstack", "rancher-", "rootless", "podman-")


def _split(command: Command) -> tuple[Call, list[str], list[str]]:
    """The global options, the groups such as `compose`, and the words from the action on."""
    call = Call(command, _GLOBAL, in_order=True)
    words = call.operands
    if command.program.endswith("-compose"):
        call, words = Call(command, "-H --host --context"), ["compose", *command.words[1:]]
    groups: list[str] = []
    while words and words[0] in _GROUPS and len(groups) < 2 and groups != ["compose"]:
        groups.append(words[0])
        words = Options(words[1:], _COMPOSE | {"--builder"}, bundles=False, in_order=True).operands
    return call, groups, words


def executed(command: Command) -> list[str]:
    """The command that an `exec` runs in a container. Empty for any other action."""
    words = _split(command)[2]
    return Options(words[1:], _RUN, in_order=True).operands[1:] if words[:1] == ["exec"] else []


def sends(command: Command) -> list[Send]:
    if command.program in TOOLS:
        return _image_tool(command)
    call, groups, words = _split(command)
    if not words:
        return []
    action, runs = words[0], words[0] in ("run", "exec")
    own = Options(words[1:], _RUN if runs else _BUILD | {"--creds"}, in_order=runs)
    if own.has("--help", "--dry-run") or (not runs and "--dry-run" in command.words):
        return []
    if action == "push" or (groups[-1:] == ["imagetools"] and action == "create"):
        targets = own.values("-t", "--tag") or own.operands[-1:]
        return _pushes(call, [] if groups == ["compose"] else targets, action)
    if action in ("build", "bake", "b", "bud"):
        outputs = ",".join(own.values("-o", "--output", "--set")).split(",")
        pushes = own.has("--push") and own.value("--push") != "false"
        if pushes or any(part.endswith(("push=true", "type=registry")) for part in outputs):
            named = [type(part)(part[5:]) for part in outputs if part.startswith("name=")]
            return _pushes(call, own.values("-t", "--tag") + named, f"{action} --push")
    engine = _remote_engine(call)
    if engine and action not in _LOOKS:
        if action == "exec" and len(own.operands) > 1:
            from builder_core.guards.classifier import nested

            if nested.only_reads(nested.quoted(own.operands[1:])):
                return []
        return call.send("remote", "docker:", engine, why="the engine is on another machine")
    return _inside(command, own, action) if runs and own.operands else []


def _remote_engine(call: Call) -> str | None:
    host = call.setting("-H --host --url $DOCKER_HOST $CONTAINER_HOST")
    context = call.setting("-c --context --connection $DOCKER_CONTEXT")
    if context and not context.startswith(_LOCAL_CONTEXTS):
        return context
    return host_of(host) if host and not is_here(host) else None


def _inside(command: Command, own: Options, action: str) -> list[Send]:
    from builder_core.guards.classifier import nested
    from builder_core.guards.classifier.classify import INDEX

    image, *words = own.operands
    tool = image.rpartition("/")[2].partition(":")[0].removesuffix("-cli")
    entry = own.value("--entrypoint")
    if entry:
        words = [entry, *words]
    elif action == "run" and tool in INDEX and words and words[0] not in (*INDEX, "sh", "bash"):
        # The image of a tool starts that tool.
        words = [tool, *words]
    env = dict(pair.split("=", 1) for pair in own.values("-e", "--env") if "=" in pair)
    return nested.sends(command, words, env) if words else []


def _pushes(call: Call, images: list[str], action: str) -> list[Send]:
    why = f"{call.command.program} {action} changes a registry"
    if not images:
        return call.send("publish", "image:", call.folder(), why=why, exact=False)
    found: list[Send] = []
    for image in images:
        name = image.removeprefix("docker://")
        stays = name.startswith(("oci:", "dir:", "oci-archive:", "docker-archive:", "kind.local"))
        stays = stays or name.startswith(("docker-daemon:", "containers-storage:", "ko.local"))
        if not stays and not is_here(name):
            found += call.send("publish", "image:", type(image)(name), why=why)
    return found


def _image_tool(command: Command) -> list[Send]:
    tool = TOOLS[command.program]
    call = tool.parse(command)
    found = tool.action(call)
    if found is None or "false" in call.values("--push", "--upload"):
        return []
    action, rest = found
    if command.program == "ko":
        rest = [repository] if (repository := call.setting("$KO_DOCKER_REPO")) else []
    first = action in ("tag", "mutate") or (tool.name == "oras" and action in ("push", "attach"))
    return _pushes(call, rest[:1] if first else rest[-1:], action)
