"""Mail, chat and notifications to other people."""

from __future__ import annotations

from builder_core.guards.classifier.call import Call, host_of, is_here
from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.table import Tool, by_program
from builder_core.shell.command import Command

# fmt: off
TOOLS = by_program({
    "slack slack-cli": Tool("deploy", "init auth run create", by_verb=True, where="-c --channel"),
    "slackcat telegram-send": Tool(". *", dry="--configure --noop", where="-c --channel",
                                   name="chat"),
    "ntfy": Tool("publish pub send trigger", operand=True, valued="-t --title -p --tags -m"),
    "signal-cli": Tool("send sendReaction", valued="-m -a -u", operand=True),
    "himalaya": Tool("send *.send|write|reply|forward|delete|move"),
    "toot": Tool("post upload delete reblog favourite follow"),
    "keybase": Tool("chat.send|upload", operand=True),
    "gotify": Tool("push", endpoint="--url"),
    "matrix-commander": Tool(flags="-m --message -f --file -i --image", where="-r --room"),
    "pastebinit wgetpaste": Tool(". *", dry="-l", name="paste"),
})
# fmt: on

_VALUED = """
    -s -a -A -c -b -r -f -F -C -S -e -H -u -m -o --subject --attach --from --to --cc --bcc --server
    --host --body --header --quit-after --account --auth-user --auth-password -xu -xp
"""


def sends(command: Command) -> list[Send]:
    program = command.program
    if program in TOOLS:
        return TOOLS[program].judge(command, "message")
    flagged = program in ("swaks", "sendemail", "sendEmail")
    call = Call(command, _VALUED + (" -t" if flagged or program == "apprise" else ""))
    if call.asks_for_help or call.has("--dry-run", "--pretend", "--serverinfo", "--quit-after"):
        return []
    if program == "apprise":
        # Its URLs are made of tokens, so only the scheme is safe to show.
        services = sorted({word.partition("://")[0] for word in call.operands if "://" in word})
        if not (services or call.has("-b", "--body") or command.has_input):
            return []
        return call.send("message", "apprise:", *services, why="apprise notifies", exact=False)
    server = call.setting("--server --host" + (" -s" if flagged else ""))
    if (
        (server and is_here(server))
        or call.values("-b") in (["p"], ["v"])
        or call.has("-bp", "-bv")
    ):
        return []
    people = [*call.operands, *call.values("--to", "--cc", "--bcc", "-t", "-c", "-b")]
    if not people and not (command.has_input and call.has("-t", "-H", "--read-recipients", "-ti")):
        return []
    why = f"{program} sends mail"
    found: list[Send] = []
    for word in people[:100]:
        for person in word.split(",")[:100]:
            if "@" not in person or not is_here(host_of(person)):
                found += call.send("message", "mail:", type(word)(person.strip()), why=why)
    return found if people else call.send("message", "mail:", why=why)
