#!/bin/sh
# builder's launcher: find Python 3.9 or later, set the import path and run builder.
# `builder dev generate` writes bin/builder from plugin/launcher.sh in builder-core.
# Hooks run it on each tool call, so the usual path starts nothing but Python.

self=$0
while [ -L "$self" ]; do
  target=$(readlink "$self")
  case $target in /*) self=$target ;; *) self=${self%/*}/$target ;; esac
done
case $self in */*) root=${self%/*}/.. ;; *) root=.. ;; esac
case ${XDG_CACHE_HOME-} in /*) cache=$XDG_CACHE_HOME/builder ;; *) cache=${HOME:-/dev/null}/.cache/builder ;; esac

probe='import os, sys
if sys.version_info >= (3, 9): print(os.path.realpath(sys.executable))'

# A version manager's shim is slow. So try it last, and keep the path of the real interpreter.
find_python() {
  for wanted in plain shim; do
    rest=${PATH-}:
    while [ -n "$rest" ]; do
      folder=${rest%%:*} rest=${rest#*:}
      case $folder in /*/shims | /*/shims/) kind=shim ;; /*) kind=plain ;; *) continue ;; esac
      [ "$kind" = "$wanted" ] || continue
      for candidate in "$folder/python3" "$folder"/python3.[0-9] "$folder"/python3.[0-9][0-9]; do
        [ -x "$candidate" ] || continue
        python=$("$candidate" -I -S -X utf8 -c "$probe" </dev/null 2>/dev/null)
        [ -f "$python" ] || continue
        (umask 077 && mkdir -p "$cache" && printf '%s\n' "$python" >"$cache/python") 2>/dev/null
        return 0
      done
    done
  done
  return 1
}

boot='import os, sys
packages = os.path.join(os.path.realpath(sys.argv.pop(1)), "packages")
sys.path[:0] = [os.path.join(packages, name, "src") for name in os.listdir(packages)]
from builder_core.cli import launch
launch()'

python=
if [ -r "$cache/python" ]; then IFS= read -r python <"$cache/python"; fi
if [ ! -f "$root/packages/builder-core/src/builder_core/cli.py" ]; then
  cause='some of its files are gone. Install the plugin again.'
elif ! { [ -f "$python" ] && [ -x "$python" ]; } && ! find_python; then
  cause='no Python 3.9 or later is on PATH. Install python3.'
elif [ "${1-}" != hook ]; then
  exec "$python" -I -S -X utf8 -c "$boot" "$root" "$@"
elif "$python" -I -S -X utf8 -c "$boot" "$root" "$@"; then
  exit 0
else
  rm -f "$cache/python" 2>/dev/null
  cause='its hook cannot run. Install the plugin again.'
fi

if [ "${1-}" != hook ]; then
  echo "builder cannot run: $cause" >&2
  exit 1
fi

# From here, a hook has no Python. It must not block the agent, and the soul must still arrive.
event=${2-}
harness=${4:-${BUILDER_HARNESS-}}
case ${3-} in --harness=*) harness=${3#*=} ;; esac
if [ "$event" = session-start ] && [ ! -t 0 ]; then
  while IFS= read -r line || [ -n "$line" ]; do
    case $line in *'"source":"resume"'* | *'"source": "resume"'*) event=resume ;; esac
  done
fi
state=${BUILDER_HOME:-${XDG_CONFIG_HOME:-${HOME-}/.config}/builder}
if [ -e "$state/off/everywhere" ]; then event=off; fi
warning="The guards of builder are off, because $cause"
