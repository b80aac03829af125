"""Clients of storage services. A copy sends only when its target is remote."""

from __future__ import annotations

import os

from builder_core.guards.classifier.call import is_here
from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.table import Tool, by_program
from builder_core.shell.command import Command

_COPIES = ("cp", "copy", "copyto", "copyurl", "sync", "rsync", "mirror", "put")
_FILTERS = "--exclude --include --filter --config "
_REPOSITORY = "-r --repo $RESTIC_REPOSITORY $BORG_REPO"

# fmt: off
TOOLS = by_program({
    "rclone": Tool(
        "copy copyto copyurl sync bisync move moveto delete deletefile purge mkdir rmdir rmdirs"
        " rcat touch dedupe cleanup link", dry="-n",
        valued=_FILTERS + "--transfers --checkers --bwlimit --log-file --log-level --max-age"),
    "gsutil": Tool("cp mv rsync rm mb rb setmeta compose rewrite *.set|ch|add|del",
                   valued="-h -o -x -a -z -l"),
    "s3cmd s5cmd": Tool("put sync cp mv del rm mb rb pipe setacl setpolicy modify", dry="-n",
                        valued=_FILTERS + "-c", endpoint="--endpoint-url --host", name="s3"),
    "mc mcli": Tool("cp mv mirror put pipe rm mb rb anonymous|policy|tag.set", valued=_FILTERS),
    "azcopy": Tool("copy cp sync remove rm make"),
    "b2": Tool("sync rm upload-file file.upload|delete bucket.create|delete|update"),
    "restic borg": Tool("backup create forget prune init delete copy", dry="-n",
                        endpoint=_REPOSITORY, name="backup"),
    "gdrive dbxcli": Tool("upload put mkdir rm delete share files.upload|delete|mkdir|update"),
    "croc wormhole ffsend": Tool("send upload", name="transfer"),
})
# fmt: on


def sends(command: Command) -> list[Send]:
    tool = TOOLS[command.program]
    call = tool.parse(command)
    found = tool.action(call)
    endpoint = call.setting(tool.endpoint)
    if found is None or (endpoint and is_here(endpoint)):
        return []
    action, rest = found
    if action == "rsync" and call.has("-n"):
        return []
    if tool.name == "backup":
        rest = [endpoint or (rest or [""])[0].partition("::")[0]]
    elif tool.name in ("gdrive", "transfer") or (tool.name == "b2" and action != "sync"):
        return tool.judge(command, "copy")
    # After the source and the target, a word is the value of an option that no table lists.
    places = rest[1:2] if tool.name in ("rclone", "azcopy") else rest[-1:]
    places = places if action in _COPIES else rest
    remote = [word for word in places if _is_remote(tool, word, command.cwd)]
    why = f"{command.program} {action} changes remote storage"
    return call.send("copy", f"{tool.name}:", _bare(remote[-1]), why=why) if remote else []


def _is_remote(tool: Tool, place: str, cwd: str | None) -> bool:
    if is_here(place) and not place.startswith(":"):
        return False
    if type(place) is not str and place.startswith("$") and "/" not in place:
        return True
    if tool.name == "mc":
        # An alias and a folder look alike, so only a folder that exists is local.
        first = os.path.join(cwd or "/", place.partition("/")[0])
        return "/" in place and not place.startswith("local") and not os.path.isdir(first)
    return ":" in place.partition("/")[0]


def _bare(place: str) -> str:
    """An rclone remote can carry its keys between commas."""
    name, comma, rest = place.partition(",")
    return type(place)(f"{name}:{rest.rpartition(':')[2]}") if comma else place
