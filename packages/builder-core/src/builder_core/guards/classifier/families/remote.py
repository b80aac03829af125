"""ssh, file transfer and raw sockets."""

from __future__ import annotations

from builder_core.guards.classifier.call import Call, host_of, is_here
from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.verbs import names
from builder_core.shell.command import Command

_SSH = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
_RSYNC = """
    -e -f -B -T -M --rsh --exclude --include --filter --exclude-from --include-from --files-from
    --rsync-path --port --bwlimit --chmod --chown --timeout --log-file --link-dest --backup-dir
    --password-file --max-size --min-size --info --partial-dir --temp-dir --suffix --out-format
"""
_TRANSFERS = names("""
    put mput reput rm mrm rmdir mkdir rename mv delete mdelete chmod chown ln symlink append send
""")


def sends(command: Command) -> list[Send]:
    program = command.program
    if "--help" in command.words[1:2]:
        return []
    if program in ("ssh", "autossh", "mosh"):
        return _ssh(command)
    if program in ("scp", "rsync"):
        return _copy(command)
    if program in ("sftp", "ftp", "lftp", "smbclient"):
        return _session(command)
    if program in ("ssh-copy-id", "pssh", "parallel-ssh", "pdsh"):
        return _fleet(command)
    return _socket(command)


def _ssh(command: Command) -> list[Send]:
    valued = _SSH + " -M" if command.program == "autossh" else _SSH
    call = Call(command, valued, bundles=True, in_order=True)
    if not call.operands:
        return []
    # Options can follow the host too.
    after = Call(type(command)(call.operands, cwd=None), valued, bundles=True, in_order=True)
    call.pairs += after.pairs
    host = host_of(call.operands[0])
    if call.has("-G", "-V", "-Q", "-O") or (is_here(host) and not call.has("-J")):
        return []
    if call.has("-R"):
        return call.send("remote", "", host, why="ssh -R opens this machine to another")
    text = " ".join(after.operands)
    if text.removeprefix("sudo ") in ("", "bash", "sh", "bash -s", "sh -s") and command.stdin:
        text = command.stdin
    elif command.has_input and command.reads != ("/dev/null",):
        return call.send("remote", "", host, why="ssh sends its input to another machine")
    if not text and (call.has("-N", "-T", "-W") or call.operands[0].startswith("git@")):
        return []
    from builder_core.guards.classifier import nested

    if text and nested.only_reads(text):
        return []
    return call.send("remote", "", host, why="ssh runs a command that may change another machine")


def _copy(command: Command) -> list[Send]:
    rsync = command.program == "rsync"
    call = Call(command, _RSYNC if rsync else "-c -D -F -i -J -l -o -P -S -X", bundles=True)
    if len(call.operands) < 2 or (rsync and call.has("-n", "--dry-run", "--list-only")):
        return []
    target = call.operands[-1]
    if call.has("--remove-source-files") and ":" not in target:
        target = call.operands[0]
    why = f"{command.program} writes files on another machine"
    if "://" in target:
        return [] if is_here(target) else call.send("copy", "", target, why=why)
    address, colon, path = target.partition("]:" if "]:" in target else ":")
    if not colon or "/" in address:
        # A variable alone can hold a host. scp has no other use, but rsync often copies locally.
        unknown = type(target) is not str and target.startswith("$") and "/" not in target
        downloads = any(":" in word for word in call.operands[:-1])
        named = any(sign in target.lower() for sign in ("remote", "host", "server"))
        if unknown and not downloads and (named or not rsync):
            return call.send("copy", "", target, why=why)
        return []
    host = host_of(type(target)(address + colon[:-1]))
    if is_here(host):
        return []
    return call.send("copy", "", type(target)(f"{host}:{path}"), why=why)


def _session(command: Command) -> list[Send]:
    valued = "-B -b -c -D -F -i -J -l -o -P -R -S -e -u -f -U --user"
    call = Call(command, valued + (" -p" if command.program == "lftp" else ""), bundles=True)
    inline = call.values("-e", "-c") if command.program != "sftp" else []
    script = "\n".join([*inline, command.stdin or ""]).replace(";", "\n").replace("&&", "\n")
    lines = [words for line in script.splitlines() if (words := line.split())]
    opened = [words[-1] for words in lines if words[0] == "open"]
    address = (call.operands or opened or [""])[0]
    host = host_of(type(address)(address.lstrip("/")))
    if host and is_here(host):
        return []
    writes = any(
        words[0].lstrip("-@") in _TRANSFERS
        or (words[0] == "mirror" and any(w.startswith(("-R", "--rev", "-eR")) for w in words))
        for words in lines
    )
    hidden = not lines and (command.has_input or call.has("-b", "-f"))
    if not (writes or hidden or (command.program == "ftp" and call.has("-u"))):
        return []
    place = type(host)(host.partition(":")[0])
    return call.send("copy", "", place, why=f"{command.program} may write files there")


def _fleet(command: Command) -> list[Send]:
    copies = command.program == "ssh-copy-id"
    valued = "-i -p -o -F -t" if copies else "-h -H -l -p -t -w -o"
    call = Call(command, valued, in_order=not copies)
    if not call.operands or call.has("-n"):
        return []
    from builder_core.guards.classifier import nested

    host = host_of(call.operands[-1] if copies else call.setting("-H -w -h") or "")
    if is_here(host) or (not copies and nested.only_reads(" ".join(call.operands))):
        return []
    return call.send("remote", "", host, why=f"{command.program} changes another machine")


def _socket(command: Command) -> list[Send]:
    program = command.program
    call = Call(command, "-w -p -s -i -q -x -X -e -c -connect", bundles=program != "openssl")
    feeds = command.has_input and command.reads != ("/dev/null",)
    # An empty line or a read request only asks whether the server answers.
    if command.stdin is not None:
        first = (command.stdin.split() or ["q"])[0].lower()
        feeds = first not in ("q", "quit", "get", "head", "ping", "stats", "ruok", "info")
    host = call.operands[0] if call.operands else ""
    if program == "wscat":
        host = call.value("-c") or ""
        call.pairs = [("-e", None)] if call.has("-x", "--execute") else []
    if program == "openssl":
        host = call.value("-connect") or ""
    elif program == "socat":
        ends = [word.partition(",")[0].partition(":") for word in call.operands]
        far = [
            (place, address)
            for place, (kind, _, address) in enumerate(ends)
            if kind.lower().startswith(("tcp", "udp", "ssl", "openssl")) and ":" in address
        ]
        if not far or (call.has("-u") and far[-1][0] == 0):
            return []
        host = far[-1][1]
        feeds = feeds or any(kind.lower() in ("file", "open", "exec") for kind, _, _ in ends)
    elif call.has("-z", "-l", "--listen", "-U"):
        return []
    if not host or is_here(host) or not (feeds or call.has("-e", "-c", "--exec")):
        return []
    return call.send("remote", "", host_of(host), why=f"{program} sends its input to a socket")


def redirects(command: Command) -> list[Send]:
    """Writes to bash's /dev/tcp and /dev/udp."""
    # With nothing to write, the redirect only tests the port.
    if command.words in ([], [":"], ["true"], ["echo"], ["echo", ""]):
        return []
    if command.words == ["cat"] and command.reads == ("/dev/null",):
        return []
    found: list[Send] = []
    for path in command.writes:
        if path.startswith(("/dev/tcp/", "/dev/udp/")):
            host = type(path)(path.split("/")[3])
            if not is_here(host):
                found += Call(command).send("remote", "", host, why="it writes to a socket")
    return found
