"""The programs that run another command. A new one is one line of the table."""

from __future__ import annotations


class Wrapper:
    """Each list of options is one string with spaces, which costs nothing until it is needed."""

    def __init__(
        self,
        valued: str = "",
        *,
        skip: int = 0,
        folder: str = "",
        script: str = "",
        inert: str = "",
        detach: str = "",
        traits: str = "",
    ) -> None:
        #: The options that take a value, beside those of `folder` and `script`.
        self.valued = valued
        #: How many operands come before the command.
        self.skip = skip
        #: The options that name the folder to run in.
        self.folder = folder
        #: The options whose value is shell text.
        self.script = script
        #: The options with which it runs no command.
        self.inert = inert
        #: The options with which its status is not that of the command.
        self.detach = detach
        #: assigns: NAME=VALUE can come before the command.
        #: dashes: the command comes after --, if there is one.
        #: detached: its status is never that of the command.
        #: fresh: the command gets other variables than the caller has.
        #: joins: it joins its operands, and a shell reads them.
        #: line: a shell reads the command if that is one word.
        #: mixed: options can follow operands.
        #: needs-dashes: with no --, it is no wrapper.
        #: package: the command is a package, maybe with a version.
        #: same: the command runs in this shell, so it can be `cd`.
        #: shell: with no command, it starts a shell.
        self.traits = traits


_UV = (
    "--with -w --with-editable --with-requirements --python -p --package --extra --no-extra "
    "--group --no-group --only-group --env-file --index --default-index --index-url -i "
    "--extra-index-url --find-links -f --index-strategy --keyring-provider --resolution "
    "--prerelease --exclude-newer --link-mode --config-setting -C --cache-dir --config-file "
    "--project --color --from --constraints -c --overrides --refresh-package --upgrade-package -P "
    "--reinstall-package --python-preference --python-platform --allow-insecure-host"
)
_UVX = Wrapper(_UV, folder="--directory", traits="package")
_NPX = Wrapper(
    "-p --package -w --workspace --registry --cache --prefix --userconfig --loglevel --shell",
    script="-c --call",
    traits="package",
)
_PNPM = Wrapper(
    "--package --filter -F --reporter --resume-from --allow-build --workspace-concurrency",
    folder="-C --dir",
    traits="package line",
)
_YARN = Wrapper("-p --package", folder="--cwd", traits="package line")
_CONDA = Wrapper("-n --name -p --prefix -r --root-prefix", folder="--cwd")
_MISE = Wrapper("-j --jobs -E --env", folder="-C --cd", script="-c --command", traits="dashes")
_TIMEOUT = Wrapper("-s --signal -k --kill-after", skip=1)
_SU = Wrapper(
    "-s --shell -g --group -G -w -u --user",
    skip=1,
    script="-c --command --session-command",
    traits="mixed fresh shell",
)
_BARE = Wrapper()

WRAPPERS = {
    "env": Wrapper("-u --unset -S --split-string -P -a", folder="-C --chdir", traits="assigns"),
    "sudo": Wrapper(
        "-u --user -g --group -h --host -p --prompt -C --close-from -r --role -t --type -T "
        "--command-timeout -U --other-user -R --chroot",
        folder="-D --chdir",
        inert="-l --list -e --edit -v --validate -V -K",
        detach="-b --background",
        traits="assigns fresh shell",
    ),
    "doas": Wrapper("-u -a", inert="-C -L", traits="fresh shell"),
    "pkexec": Wrapper("--user", traits="fresh"),
    "su": _SU,
    "runuser": _SU,
    "gosu": Wrapper(skip=1),
    "command": Wrapper(inert="-v -V", traits="same"),
    "builtin": Wrapper(traits="same"),
    "noglob": Wrapper(traits="same"),
    "nocorrect": Wrapper(traits="same"),
    "repeat": Wrapper(skip=1, traits="detached"),
    "time": Wrapper("-f --format -o --output", traits="same assigns"),
    "exec": Wrapper("-a"),
    "nohup": _BARE,
    "busybox": _BARE,
    "chronic": _BARE,
    "rtk": _BARE,
    "rtk proxy": Wrapper(traits="line"),
    "rtk test": Wrapper(traits="joins"),
    "rtk err": Wrapper(traits="joins"),
    "rtk summary": Wrapper(traits="joins"),
    "unbuffer": _BARE,
    "torsocks": _BARE,
    "corepack": Wrapper(traits="package"),
    "proxychains": Wrapper("-f"),
    "proxychains4": Wrapper("-f"),
    "nice": Wrapper("-n --adjustment"),
    "ionice": Wrapper("-c --class -n --classdata", inert="-p -P -u"),
    "chrt": Wrapper(skip=1, inert="-p"),
    "taskset": Wrapper(skip=1, inert="-p"),
    "timeout": _TIMEOUT,
    "gtimeout": _TIMEOUT,
    "stdbuf": Wrapper("-i -o -e --input --output --error"),
    "setsid": Wrapper(traits="detached"),
    "caffeinate": Wrapper("-t -w"),
    "strace": Wrapper("-e -o -p -s -u -E -P -a -I"),
    "unshare": Wrapper("-S -G -R --root", folder="-w --wd"),
    "xvfb-run": Wrapper("-n --server-num -s --server-args -e --error-file -f --auth-file -w"),
    "flock": Wrapper("-w --wait --timeout -E --conflict-exit-code", skip=1, script="-c --command"),
    "watch": Wrapper("-n --interval -q --equexit", traits="joins detached"),
    "entr": Wrapper(traits="line detached"),
    "script": Wrapper("-t -T -I -O -B -E -m", skip=1, script="-c --command", traits="detached"),
    "wsl": Wrapper(
        "-d --distribution -u --user --shell-type",
        folder="--cd",
        inert="-l --list -s --set-default -t --terminate --install --export --import --unregister",
        traits="line fresh shell",
    ),
    "sshpass": Wrapper("-p -f -d -P"),
    "uv run": Wrapper(_UV, folder="--directory"),
    "uv tool run": _UVX,
    "uvx": _UVX,
    "pipx run": Wrapper("--spec --python --index-url -i --pip-args --with", traits="package"),
    "poetry run": Wrapper("-P --project", folder="-C --directory"),
    "pdm run": Wrapper("-p --project --venv"),
    "hatch run": Wrapper("-e --env -p --project"),
    "pipenv run": Wrapper("--python"),
    "rye run": Wrapper("--pyproject"),
    "conda run": _CONDA,
    "mamba run": _CONDA,
    "micromamba run": _CONDA,
    "pixi run": Wrapper("-e --environment --manifest-path", traits="line"),
    "pyenv exec": _BARE,
    "rbenv exec": _BARE,
    "asdf exec": _BARE,
    "npx": _NPX,
    "npm exec": _NPX,
    "npm x": _NPX,
    "bunx": _YARN,
    "bun x": _YARN,
    "pnpx": _PNPM,
    "pnpm dlx": _PNPM,
    "pnpm exec": _PNPM,
    "yarn dlx": _YARN,
    "yarn exec": _YARN,
    "cross-env": Wrapper(traits="assigns"),
    "bundle exec": Wrapper("--gemfile"),
    "rustup run": Wrapper(skip=1),
    "direnv exec": Wrapper(skip=1, traits="fresh"),
    "mise exec": _MISE,
    "mise x": _MISE,
    "nix-shell": Wrapper("-A -I", script="--run --command", traits="mixed"),
    "devbox run": Wrapper("-c --config -e --env", traits="line"),
    "dotenv": Wrapper("-e -f --file -v -c", traits="dashes fresh"),
    "dotenv run": Wrapper("-f --file", traits="fresh"),
    "dotenvx run": Wrapper("-f --env-file -e --env", traits="dashes fresh"),
    "op run": Wrapper("--env-file --account", traits="dashes fresh"),
    "doppler run": Wrapper(
        "-p --project -c --config -t --token", script="--command", traits="dashes fresh"
    ),
    "infisical run": Wrapper("--env --path", script="-c --command", traits="dashes fresh"),
    "aws-vault exec": Wrapper(
        "-d --duration --region -t --mfa-token --backend --prompt", skip=1, traits="dashes fresh"
    ),
    "chamber exec": Wrapper(skip=1, traits="dashes fresh"),
    "builder prove": Wrapper(traits="dashes needs-dashes line"),
}

SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "ash", "mksh"))

#: For each program with a wrapper among its subcommands, those subcommands.
SUBCOMMANDS: dict[str, list[str]] = {}
for _name in WRAPPERS:
    if " " in _name:
        SUBCOMMANDS.setdefault(_name.partition(" ")[0], []).append(_name)

#: These add arguments of their own to the command.
MAPPERS = frozenset(("xargs", "gxargs", "parallel", "find", "gfind", "fd", "fdfind"))


def may_wrap(program: str) -> bool:
    return (
        program in WRAPPERS
        or program in SUBCOMMANDS
        or program in SHELLS
        or program in MAPPERS
        or program.startswith(("python", "pypy"))
    )
