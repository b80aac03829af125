"""The clients of cloud providers."""

from __future__ import annotations

from builder_core.guards.classifier import verbs
from builder_core.guards.classifier.call import Call, is_here
from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.table import Tool, by_program
from builder_core.shell.command import Command

# fmt: off
TOOLS = by_program({
    "gcloud": Tool(
        "*.deploy alpha|beta.*.deploy functions.call compute.ssh *.compute.ssh",
        "config auth components init topic info emulators *.emulators|config meta"
        " alpha|beta.auth|components",
        by_verb=True, nouns="run deploy scheduler logs logging transfer test export import",
        dry="--validate-only", where="--project $CLOUDSDK_CORE_PROJECT",
        valued="--region --zone --format --command"),
    "az": Tool(
        "webapp|containerapp.up acr.build storage.*.upload-batch vm.run-command.invoke",
        "account config configure extension bicep upgrade cloud devops.configure aks.install-cli",
        by_verb=True, nouns="lock tag log log-analytics plan release run-command link",
        dry="--what-if --dryrun", where="--subscription, -g --resource-group",
        valued="-n --name -o --output --query"),
    "doctl": Tool(quiet="auth *.*.kubeconfig serverless.install", by_verb=True, nouns="tag",
                  where="--context"),
    "hcloud scw linode-cli linode vultr-cli civo exo oci ibmcloud openstack aliyun yc upctl": Tool(
        quiet="context config configure setup init plugin apikey", by_verb=True, name="cloud",
        where="--profile --context --os-cloud"),
    "eksctl kops": Tool("create delete upgrade scale update rolling-update drain set enable",
                        where="--cluster --name"),
    "bq": Tool("load mk rm cp update insert cancel extract", where="--project_id",
               dry="--dry_run", kind="database"),
    "databricks": Tool("bundle.run", "auth configure bundle.init", by_verb=True,
                       where="-p --profile, -t --target"),
})
# fmt: on

_AWS_VALUED = """
    --profile --region --endpoint-url --output --query --color --ca-bundle --cli-read-timeout
    --cli-connect-timeout --cli-binary-format --exclude --include --acl --storage-class --sse
    --cache-control --content-type --content-encoding --content-disposition --metadata --expires
    --metadata-directive --sse-kms-key-id --grants --source-region --expected-size --request-payer
"""
_AWS_READS = verbs.READS - {"export"} | verbs.names("""
    presign decode decrypt encrypt assume generate sign receive synthesize translate recognize
""")
_AWS_QUIET = verbs.names("""
    update-kubeconfig start-query stop-query start-live-tail package
""")


def sends(command: Command) -> list[Send]:
    if command.program == "aws":
        return _aws(Call(command, _AWS_VALUED))
    tool = TOOLS[command.program]
    call = tool.parse(command)
    words = [word for word in call.operands if word not in ("alpha", "beta")]
    if call.asks_for_help:
        return []
    found = _special(call, words)
    if found is not None:
        return found
    action = tool.action(call)
    if action is None:
        return []
    account = [call.setting(sources) for sources in tool.where.split(",")]
    why = f"{command.program} {action[0][:80]} changes a service"
    pieces = (*(account if any(account) else ["default"]), *words[:1])
    return call.send(tool.kind or "cloud", f"{command.program}:", *pieces, why=why)


def _special(call: Call, words: list[str]) -> list[Send] | None:
    """The subcommands whose arguments decide."""
    program = call.command.program
    prefix, why = f"{program}:", f"{program} {' '.join(words[:2])[:60]} writes there"
    if words[:1] == ["storage"] and words[1:2] in (["cp"], ["rsync"], ["mv"]):
        places = [word for word in words[2:] if "://" in word]
        uploads = places and (words[-1] in places or words[1] == "mv")
        dry = call.has("--dry-run")
        return call.send("copy", prefix, places[-1], why=why) if uploads and not dry else []
    if words[:2] == ["compute", "scp"]:
        return call.send("copy", prefix, words[-1], why=why) if ":" in words[-1] else []
    if words[:2] == ["compute", "ssh"] and call.value("--command"):
        from builder_core.guards.classifier import nested

        return [] if nested.only_reads(call.value("--command") or "") else None
    if program == "az" and words[:1] == ["rest"]:
        rest = Call(call.command, "-m --method -u --url --uri")
        reads = (rest.value("-m", "--method") or "get").lower() in ("get", "head", "options")
        return [] if reads else call.send("cloud", prefix, rest.setting("-u --url --uri"), why=why)
    if program == "bq" and "query" in words[:3] and not call.has("--dry_run"):
        from builder_core.guards.classifier.statements import sql_reads

        text = words[-1] if words[-1] != "query" else call.command.stdin
        if text and sql_reads(text) and not call.has("--destination_table"):
            return []
        return call.send("database", prefix, call.value("--project_id") or "default", why=why)
    return None


def _aws(call: Call) -> list[Send]:
    words = call.operands
    endpoint = call.setting("--endpoint-url $AWS_ENDPOINT_URL")
    if len(words) < 2 or "help" in (words[1], words[-1]) or call.asks_for_help:
        return []
    if call.has("--dryrun", "--dry-run", "--generate-cli-skeleton"):
        return []
    service, action = words[:2]
    if (endpoint and is_here(endpoint)) or service in ("configure", "sso", "sts", "history"):
        return []
    why = f"aws {service[:40]} {action[:60]} changes a service"
    if service == "s3":
        buckets = [word for word in words[2:] if word.startswith("s3://")]
        unknown = type(words[-1]) is not str and words[-1].startswith("$") and not buckets
        if action in ("cp", "sync") and words[-1] not in buckets and not unknown:
            return []
        if action in ("ls", "presign"):
            return []
        return call.send("copy", "aws:", (buckets or words)[-1], why=why)
    first = action.removeprefix("batch-").removeprefix("admin-").partition("-")[0]
    if first in _AWS_READS or action in _AWS_QUIET or action == "transact-get-items":
        return []
    if action in ("start-query-execution", "execute-statement"):
        from builder_core.guards.classifier.statements import sql_reads

        sources = "--query-string --sql --statement"
        if sql_reads(Call(call.command, sources).setting(sources) or "?x"):
            return []
    profile = call.setting("--profile $AWS_PROFILE") or "default"
    return call.send("cloud", "aws:", profile, service, why=why)
