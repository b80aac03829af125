"""Commands that a tool runs somewhere else: in a container, in a pod or over ssh."""

from __future__ import annotations

from builder_core.guards.classifier.classify import of_command
from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.verbs import READS, names
from builder_core.shell.command import Command
from builder_core.shell.reader import read

_INSIDE = "container"
#: Each level reads the text again, so a limit keeps the time linear.
_LEVELS = 3
_LOOKS = names("""
    ls ll cat head tail less more grep egrep fgrep zgrep zcat rg wc cut tr uniq sort column nl tac
    stat file du df free uptime uname whoami id groups who w last pwd cd echo printf true false :
    test [ [[ ps pgrep pstree top htop vmstat iostat mpstat lsof ss netstat lscpu lsblk lsmod lspci
    lsb_release nproc printenv env which type command readlink realpath basename dirname tree diff
    cmp md5sum sha1sum sha256sum jq dig nslookup host ping traceroute getent exit sleep nvidia-smi
    sensors arch locale strings xxd od base64 squeue sinfo sacct qstat set export findmnt pg_dump
    mysqldump pg_isready getconf apt-cache dpkg-query sar hostname date dmesg journalctl find sed
    awk git-upload-pack git-upload-archive
""")
#: Arguments with which one of those writes after all.
_UNLESS = {
    "find": ("-delete", "-exec", "-ok", "-fprint", "-fls"),
    "sed": ("-i", "--in-place", "-Ei", "-ri", "-ni"),
    "sort": ("-o", "--output"),
    "awk": ("-i",),
    "date": ("-s", "--set"),
    "dmesg": ("-c", "-C", "--clear"),
    "journalctl": ("--vacuum", "--rotate", "--flush"),
    "nvidia-smi": ("-r", "-pl", "-pm", "--gpu-reset"),
}
_LOOKING = (READS - {"pull", "fetch", "login", "logout", "test", "export", "download"}) | names("""
    ps images is-active is-enabled is-failed list-units list-timers list-unit-files rev-parse blame
    events port policy freeze configtest jlist upload-pack upload-archive
""")
_WITH_SUBCOMMANDS = names("""
    systemctl service docker podman docker-compose git kubectl helm pm2 supervisorctl apt dnf yum
    pip pip3 npm snap brew ufw zfs zpool virsh hostnamectl timedatectl launchctl crictl apachectl
""")
_LISTING = {"crontab": "-l", "nginx": "-t -T -v", "dpkg": "-l -s -L", "iptables": "-L -S"}


def quoted(words: list[str]) -> str:
    return " ".join("'" + word.replace("'", "'\\''") + "'" for word in words)


def _read(text: str, cwd: str | None = None) -> list[Command] | None:
    try:
        return read(text, cwd)
    except Exception:
        # Whatever stopped the reader, text that it cannot read counts as a send.
        return None


def text_sends(text: str) -> bool:
    commands = _read(text)
    return commands is None or any(of_command(command) for command in commands)


def sends(outer: Command, words: list[str], env: dict[str, str]) -> list[Send]:
    """What a command sends from inside a container on this machine."""
    commands = _read(quoted(words)) if outer.via.count(_INSIDE) < _LEVELS else None
    if commands is None:
        return [Send("other", outer.program, "the inner command cannot be read", exact=False)]
    found: list[Send] = []
    for command in commands:
        command.via = (*outer.via, _INSIDE, *command.via)
        command.env = {**env, **command.env}
        if not command.has_input:
            command.stdin, command.has_input = outer.stdin, outer.has_input
        found += [send for send in of_command(command) if not _to_a_neighbour(send)]
    for send in found:
        send.exact = send.exact and all(type(word) is str for word in words)
    return found


def _to_a_neighbour(send: Send) -> bool:
    """In a container, a host with no dot is another container."""
    host = send.destination.rpartition("://")[2].partition("/")[0].partition(":")[0]
    plain = host.replace("-", "").replace("_", "").isalnum()
    return send.kind in ("http", "database") and (plain or host == "host.docker.internal")


def only_reads(text: str, level: int = 0) -> bool:
    """Whether shell text is known to change nothing on the machine that runs it."""
    commands = _read(text)
    return commands is not None and all(_looks(command, level) for command in commands)


def _executed(command: Command) -> list[str]:
    if command.program == "kubectl" and "--" in command.words:
        end = command.words.index("--")
        return command.words[end + 1 :] if "exec" in command.words[:end] else []
    if command.program.removesuffix("-compose") in ("docker", "podman", "nerdctl"):
        from builder_core.guards.classifier.families import containers

        return containers.executed(command)
    return []


def _looks(command: Command, level: int) -> bool:
    if any(path not in ("/dev/null", "/dev/stderr", "/dev/stdout") for path in command.writes):
        return False
    program, arguments = command.program, command.words[1:]
    operands = [word for word in arguments if not word.startswith("-")]
    if not program or arguments in (["--version"], ["version"], ["--help"]):
        return True
    if program in _LOOKS:
        if program == "awk" and any("system(" in word or '> "' in word for word in arguments):
            return False
        if program == "hostname" and operands:
            return False
        return not any(word.startswith(_UNLESS.get(program, ())) for word in arguments)
    if inner := _executed(command):
        is_seen = level < _LEVELS and not command.has_input and all(type(w) is str for w in inner)
        return is_seen and only_reads(quoted(inner), level + 1)
    if program in _WITH_SUBCOMMANDS:
        return _subcommand_looks(program, arguments)
    if program in _LISTING:
        return any(word in _LISTING[program].split() for word in arguments)
    if program in ("node", "python", "python3", "ruby", "php", "java"):
        return arguments in (["-v"], ["-V"], ["-version"]) and not command.has_input
    if program == "ip":
        return not {"add", "del", "delete", "set", "flush", "replace", "exec"} & set(operands)
    if program == "tar":
        mode = arguments[0].lstrip("-") if arguments else ""
        return mode.startswith("t") or ("c" in mode and arguments[1:2] == ["-"])
    if program == "curl":
        flags = [word for word in arguments if word.startswith("-")]
        long = ("--data", "--json", "--form", "--upload", "--request", "--output", "--remote-name")
        short = "".join(flag for flag in flags if not flag.startswith("--"))
        saves = "o" in short and "/dev/null" not in arguments
        return not (saves or set(short) & set("dFTXOK") or any(f.startswith(long) for f in flags))
    if program in ("psql", "mysql", "mariadb", "redis-cli", "mongosh"):
        from builder_core.guards.classifier.families import databases

        return databases.only_reads(command)
    return False


def _subcommand_looks(program: str, arguments: list[str]) -> bool:
    from builder_core.shell.options import Options

    valued = ("-C", "-f", "-n", "-p", "--namespace", "--context", "--file")
    words = Options(arguments, valued, bundles=False).operands
    if program == "service" or words[:1] in (["compose"], ["container"], ["image"], ["volume"]):
        words = words[1:]
    return not words or words[0] in _LOOKING or words in (["branch"], ["remote"], ["system", "df"])
