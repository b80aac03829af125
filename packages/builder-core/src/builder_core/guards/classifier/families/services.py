"""The clients of hosted services: trackers, monitors, secrets, payments, CI and queues."""

from __future__ import annotations

from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.table import Tool, by_program
from builder_core.shell.command import Command

_SETUP = "config configure auth init setup context profile profiles plugins plugin upgrade update"
_BROKER = "--bootstrap-server --broker-list -b --brokers"

# fmt: off
TOOLS = by_program({
    **{name: Tool(quiet=_SETUP, by_verb=True, nouns="comment release") for name in (
        "jira", "acli", "linear", "asana", "trello", "todoist", "notion", "confluence", "pd",
        "opsgenie", "datadog-ci", "dog", "newrelic", "ldcli", "auth0", "okta", "contentful",
        "twilio", "gcalcli", "gam", "bk", "travis", "drone", "neonctl", "neon", "turso", "pscale",
        "atlas", "confluent", "fastly", "flarectl", "sf", "sfdx", "hs", "m365", "snow")},
    "stripe": Tool("trigger post *.confirm *.resend", _SETUP + " listen samples", by_verb=True),
    "sentry-cli": Tool(quiet=_SETUP + " sourcemaps.inject|resolve", by_verb=True,
                       where="-o --org, -p --project", endpoint="--url"),
    "doppler infisical": Tool("secrets.set|delete|upload projects|configs.create|delete",
                              where="-p --project, -c --config --env"),
    "op bw": Tool("item|document|vault|user|group.create|edit|delete|share create edit delete"),
    "circleci": Tool("orb.publish|create context.create|delete|store-secret|remove-secret"
                     " pipeline|trigger.run|create"),
    "buildkite-agent": Tool("pipeline|artifact.upload annotate"),
    "snyk": Tool("monitor container.monitor"),
    "temporal": Tool(quiet="server env", by_verb=True, endpoint="--address $TEMPORAL_ADDRESS"),
    "etcdctl": Tool(by_verb=True, endpoint="--endpoints $ETCDCTL_ENDPOINTS"),
    "amtool": Tool("silence|alert.add|expire|update|import", endpoint="--alertmanager.url"),
    "nats": Tool("pub req request", "context server.run", by_verb=True,
                 endpoint="-s --server $NATS_URL", kind="message"),
    "rabbitmqadmin": Tool("declare", by_verb=True, endpoint="-H --host", kind="message"),
    "rpk": Tool(quiet="container profile", by_verb=True, endpoint=_BROKER, kind="message"),
    "mosquitto_pub": Tool(". *", endpoint="-h --host -L --url", where="-t --topic",
                          valued="-m", name="mqtt", kind="message"),
    "kafka-console-producer": Tool(". *", endpoint=_BROKER, where="--topic", name="kafka",
                                   kind="message"),
    "kcat kafkacat": Tool(flags="-P", endpoint=_BROKER, where="-t", name="kafka", kind="message"),
    "kafka-topics kafka-configs kafka-consumer-groups": Tool(
        flags="--create --delete --alter --execute", endpoint=_BROKER, where="--topic",
        name="kafka"),
    "dbt": Tool("run build seed snapshot run-operation", where="-t --target", kind="database"),
    "ldapadd ldapmodify ldapdelete ldappasswd": Tool(". *", dry="-n", endpoint="-H -h"),
    "nsupdate": Tool(". *", dry="-l"),
    "tailscale": Tool("file.cp funnel", "funnel.status", kind="copy"),
    # These trackers keep their issues in the repository.
    "bd beads": Tool("sync dolt.push jira|linear|github|gitlab.sync|push", name="bd",
                     dry="--flush-only --import-only --no-push --status --pull"),
    "br beans backlog task-master git-bug": Tool("push bridge.push"),
    "ghr": Tool("*", kind="forge-admin"),
    "svn": Tool("commit ci import lock unlock", kind="push"),
    "hg sl fossil bzr pijul darcs": Tool("push", name="vcs", kind="push"),
    "jj": Tool("git.push", where="--remote, -b --bookmark", kind="push"),
    "p4": Tool("submit shelve", dry="-n", kind="push"),
    "gt": Tool("submit ss merge *.submit", kind="push"),
    "git-lfs": Tool("push lock unlock", kind="push"),
    "git-review": Tool(". *", dry="-n -l -d -s --list --download --setup", kind="push"),
})
# fmt: on

#: With no server named, these talk to one on this machine.
_LOCAL_BY_DEFAULT = ("temporal", "etcdctl", "nats", "rabbitmqadmin", "rpk", "mosquitto_pub")


def sends(command: Command) -> list[Send]:
    program = command.program.removesuffix(".sh")
    tool = TOOLS[program]
    call = tool.parse(command)
    if program in _LOCAL_BY_DEFAULT and not call.setting(tool.endpoint):
        return []
    if program == "dbt" and (call.setting(tool.where) or "dev") in ("dev", "local", "test"):
        return []
    if (
        tool.name == "kafka"
        and program.endswith("cat")
        and command.has_input
        and not call.has("-C")
    ):
        # It produces when it has input.
        command = type(command)([*command.words, "-P"], cwd=command.cwd, stdin=command.stdin)
    if tool.by_verb and {"shell", "sql"}.intersection(call.operands[:2]) and call.operands[2:]:
        from builder_core.guards.classifier.statements import sql_reads

        if " " in call.operands[-1] and not sql_reads(call.operands[-1]):
            return call.send("database", f"{program}:", "default", why="its statement writes")
    return tool.judge(command, "cloud")
