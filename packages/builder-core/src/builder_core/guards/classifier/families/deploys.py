"""Infrastructure tools and hosting platforms."""

from __future__ import annotations

from builder_core.guards.classifier.call import is_here
from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.table import Tool, by_program
from builder_core.shell.command import Command

_CHANGES = "apply|destroy|import|taint|untaint|force-unlock|refresh"

# fmt: off
TOOLS = by_program({
    "terraform tofu terragrunt tf": Tool(
        f"{_CHANGES} run-all|run|stack.{_CHANGES} state.rm|mv|push|replace-provider"
        " workspace.delete", flags="-migrate-state", where="-chdir, $TF_WORKSPACE"),
    "pulumi": Tool("up update destroy down import refresh cancel watch stack.rm|import|rename"
                   " state.delete|rename|move|unprotect env.set|rm", dry="--preview-only",
                   where="-s --stack", valued="-C --cwd"),
    "cdk cdktf": Tool("deploy destroy bootstrap import watch rollback", dry="--show-template",
                      where="--profile"),
    "sam": Tool("deploy delete sync publish package remote.invoke", where="--stack-name"),
    "serverless sls sst": Tool("deploy remove rollback invoke secret.set|remove",
                               "deploy.list invoke.local", where="-s --stage"),
    "azd": Tool("up down deploy provision", dry="--preview", where="-e --environment"),
    "packer": Tool("build"),
    "amplify": Tool("push publish delete env.remove"),
    "eb": Tool("deploy create terminate setenv scale swap restore abort"),
    "copilot": Tool("deploy *.deploy|delete task.run"),
    "chalice zappa": Tool("deploy delete update undeploy rollback invoke"),
    "ansible-playbook": Tool(
        "*", dry="--check -C --syntax-check --list-tasks --list-hosts --list-tags", name="ansible",
        where="-i --inventory, -l --limit", valued="-c --connection -e -t --tags", kind="remote"),
    "ansible": Tool("*", dry="--check -C --list-hosts", where="-i --inventory", kind="remote",
                    valued="-c --connection -m --module-name -a --args -e -u"),
    "salt": Tool("*.*", kind="remote"),
    "knife": Tool("ssh bootstrap upload *.upload|create|delete|edit|from|set|add|remove"),
    "cap": Tool("*.deploy", "sync run add open copy", dry="-n"),
    "kamal": Tool("deploy redeploy rollback setup remove build.push|deliver env.push"
                  " app|accessory|proxy|server.boot|reboot|start|stop|restart|remove|exec",
                  where="-d --destination"),
    "nomad": Tool("run stop", "agent fmt job.init", by_verb=True, endpoint="-address $NOMAD_ADDR"),
    "consul": Tool(quiet="agent", by_verb=True, endpoint="-http-addr $CONSUL_HTTP_ADDR"),
    "vault bao": Tool(quiet="server agent", by_verb=True, endpoint="-address $VAULT_ADDR"),
    "argocd": Tool(quiet="context", by_verb=True, endpoint="--server", operand=True),
    "vercel vc": Tool(
        ". * deploy alias.set|rm env|domains|dns|certs|project|projects|secrets|teams|blob|git"
        ".add|rm|remove|update|buy|move|issue|invite|put|del|import|connect|disconnect",
        "ls list logs log inspect dev build pull env domains dns certs project projects secrets"
        " teams blob git whoami login logout link init switch bisect open telemetry alias.ls"
        " promote|rollback.status integration target curl", dry="-v --version",
        where="--scope -S", valued="-t --token --cwd -e --env -b --target"),
    "netlify ntl": Tool("deploy api.createSiteBuild env.clone", "dev build link unlink serve"
                        " functions completion", by_verb=True, where="-s --site"),
    "fly flyctl": Tool(
        "ssh.console scale.count|vm|memory machine|machines.clone ips.allocate-v4|allocate-v6",
        "auth agent version config scale.show proxy settings", by_verb=True, where="-a --app",
        dry="--build-only", valued="-C --command -c --config"),
    "heroku": Tool("maintenance.on|off pg.push pg.backups.capture ps.type.*",
                   "local git plugins auth update autocomplete", by_verb=True, where="-a --app"),
    "wrangler": Tool(
        "versions.upload|deploy secret.bulk d1.execute", "dev init types pages.dev",
        by_verb=True, nouns="versions", dry="--local", where="--name --project-name, -e --env",
        valued="--command --file"),
    "firebase": Tool("hosting.clone", "emulators serve init use target setup experiments",
                     by_verb=True, where="-P --project"),
    "supabase": Tool(
        "db|config.push functions.deploy|delete secrets.set|unset migration.repair storage.rm|mv"
        " projects|branches|orgs|sso|domains.create|delete|update|add|remove|pause",
        dry="--local", where="--project-ref", endpoint="--db-url"),
    "railway": Tool("up down", "run link unlink shell upgrade", by_verb=True, flags="--set",
                    where="-s --service, -e --environment"),
    "render koyeb northflank dokku scalingo clever platform upsun aptible": Tool(
        quiet="config.get workspace link", by_verb=True, name="paas", where="-a --app"),
    "cf": Tool("push restage", "target api", by_verb=True),
    "surge": Tool(". *", "list whoami login logout token"),
    "deployctl": Tool("deploy *.create|delete|redeploy", where="-p --project"),
    "convex": Tool("deploy import run env.set|remove"),
    "modal": Tool("deploy run serve app.stop secret|volume.create|delete|put|rm"),
    "sky": Tool("launch exec down stop start jobs.launch|cancel serve.up|down", dry="--dryrun"),
    "shopify": Tool("theme.push|publish|delete|share app.deploy|release", where="-s --store"),
    "cloudflared": Tool("tunnel.create|delete|route|run", flags="--url"),
    "ngrok": Tool("http tcp tls start"),
})
# fmt: on

_ANSIBLE_READS = ("ping", "setup", "gather_facts", "debug", "stat", "slurp", "find")


def sends(command: Command) -> list[Send]:
    program = command.program
    tool = TOOLS[program]
    call = tool.parse(command)
    words = call.operands
    if program.startswith("ansible"):
        module = (call.value("-m", "--module-name") or "command").rpartition(".")[2]
        hosts = call.setting("-l --limit") or call.setting("-i --inventory") or ""
        hosts = words[0] if program == "ansible" and words else hosts.rstrip(",")
        local = call.value("-c", "--connection") == "local" or hosts in ("localhost", "127.0.0.1")
        if local or module in _ANSIBLE_READS:
            return []
        if module in ("command", "shell", "raw") and _reads(call.value("-a", "--args")):
            return []
    elif tool.name == "fly" and words[:1] == ["ssh"] and _reads(call.value("-C", "--command")):
        return []
    elif program == "heroku" and words[:1] in (["pg:psql"], ["psql"]):
        call = type(call)(command, "-c --command -a --app")
        if not _selects(call.value("-c", "--command")) and not call.asks_for_help:
            return call.send("database", "heroku:", call.value("-a", "--app"), why="it runs SQL")
    elif program == "wrangler" and words[:1] == ["d1"] and words[1:2] != ["create"]:
        local = words[1:2] != ["delete"] and not call.has("--remote")
        if local or _selects(call.value("--command")):
            return []
    elif program == "supabase" and words[:2] in (["db", "reset"], ["migration", "up"]):
        url = call.value("--db-url")
        if (call.has("--linked") or (url and not is_here(url))) and not call.asks_for_help:
            return call.send("database", "supabase:", url or call.folder(), why="it migrates")
    elif program == "salt" and {"test.ping", "test=True", "grains.items"}.intersection(words):
        return []
    return tool.judge(command, "cloud")


def _reads(text: str | None) -> bool:
    from builder_core.guards.classifier import nested

    return bool(text and nested.only_reads(text))


def _selects(text: str | None) -> bool:
    from builder_core.guards.classifier.statements import sql_reads

    return bool(text and sql_reads(text))
