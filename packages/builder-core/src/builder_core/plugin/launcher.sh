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
if [ "${1-}" = hook ] && [ -e "$root/../.builder-uninstalled" ]; then exit 0; fi # plugin/live_runs.py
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
        # One that exits with an error is a stub or an empty shim. One that a signal ends has died.
        python=$("$candidate" -I -S -X utf8 -c "$probe" </dev/null 2>/dev/null) ||
          { [ $? -le 128 ] || fault='its Python dies as it starts'; }
        [ -f "$python" ] || continue
        (umask 077 && mkdir -p "$cache" && printf '%s\n' "$python" >"$cache/python") 2>/dev/null
        return 0
      done
    done
  done
  return 1
}

# An import searches each folder on the path in turn, so those that each hook needs come first.
boot='import os, sys
packages = os.path.join(os.path.realpath(sys.argv.pop(1)), "packages")
first = ("builder-core", "builder-" + sys.argv[-1])
names = sorted(os.listdir(packages), key=lambda name: name not in first)
sys.path += [os.path.join(packages, name, "src") for name in names]
from builder_core.cli import launch
launch()'

core=$root/packages/builder-core/src/builder_core/cli.py
gone='some of its files are gone. Install the plugin again.'
python='' fault=''
if [ -r "$cache/python" ]; then IFS= read -r python <"$cache/python"; fi
if [ ! -f "$core" ]; then
  cause=$gone
elif ! { [ -f "$python" ] && [ -x "$python" ]; } && ! find_python; then
  cause="${fault:-no Python 3.9 or later is on PATH}. Install python3."
elif [ "${1-}" != hook ]; then
  exec "$python" -I -S -X utf8 -c "$boot" "$root" "$@"
elif "$python" -I -S -X utf8 -c "$boot" "$root" "$@"; then
  exit 0
else
  status=$? cause='its hook cannot run. Install the plugin again.'
  case $status in
    3) cause=$gone ;;                                # from hooks/dispatch.py
    142) fault='it did not answer by its deadline' ;; # SIGALRM, from system/deadline.py
    *)
      # The stored path stays if no Python works, or the next call would pass as if none existed.
      find_python
      fault="its Python ended with status $status"
      ;;
  esac
fi

if [ "${1-}" != hook ]; then
  echo "builder cannot run: $cause" >&2
  exit 1
fi

# From here, a hook has no answer from Python. The soul must still arrive. With no Python, nothing
# is blocked. After a fault, a tool call is held.
event=${2-}
harness=${4:-${BUILDER_HARNESS-}}
case ${3-} in --harness=*) harness=${3#*=} ;; esac
if [ "$event" = session-start ] && [ ! -t 0 ]; then
  while IFS= read -r line || [ -n "$line" ]; do
    case $line in *'"source":"resume"'* | *'"source": "resume"'*) event=resume ;; esac
  done
fi
state=${BUILDER_HOME:-${XDG_CONFIG_HOME:-${HOME-}/.config}/builder}

# Go to the folder that a .git file or a commondir file names.
follow() {
  IFS= read -r target <"$1"
  cd -P -- "${target#gitdir: }" || return
}

# The project's repository, as system/repository.py names it. Python has read the payload, so the
# folder comes from the variable that each harness sets if it runs hooks outside the project.
repository() (
  unset CDPATH
  cd -P -- "@project@" || exit
  until [ -f .git ] || [ -f .git/HEAD ]; do
    [ "$PWD" != / ] && cd -P .. || exit
  done
  if [ -f .git ]; then follow .git; else cd -P .git || exit; fi
  if [ -f commondir ]; then follow commondir; fi
  printf '%s\n' "${PWD%/.git}"
)

# Whether a folder of switches (switch/state.py) has one for this project.
is_off() {
  [ ! -e "$1/everywhere" ] || return 0
  for switch in "$1"/*; do
    case ${switch##*/} in *.*) continue ;; esac
    [ -f "$switch" ] && IFS= read -r scope <"$switch" && [ "$scope" = "$(repository)" ] && return 0
  done 2>/dev/null
  return 1
}

warning="The guards of builder are off, because $cause"
if is_off "$state/off"; then
  event=off
elif [ -n "$fault" ] && ! is_off "$state/off-parts/guard"; then
  warning="builder cannot run: $fault. It holds each tool call that it cannot check."
  if [ "$event" = pre-tool ]; then
    event=held
    (
      umask 077 && mkdir -p "$state"
      printf '%s\t%s\tpre-tool\t%s\n' "$(date +%s)" "$harness" "The guard held a call: $fault." >>"$state/hooks.log"
    ) 2>/dev/null
  fi
fi
# The text goes into JSON, and then into the person's shell. Their shell finds a path that is not plain.
# shellcheck disable=SC2016
case $state in
  *[\"\'\\[:cntrl:]]*) switches='\"${BUILDER_HOME:-${XDG_CONFIG_HOME:-$HOME/.config}/builder}/off-parts/guard\"' ;;
  *) switches="'$state/off-parts/guard'" ;;
esac
held="This call is held, because builder's guard could not check it: $fault. Try it once more. \
If it is held again, stop and tell the person. Do not try another route. In their own terminal, \
\`builder doctor\` shows the fault. This turns the guard off, and needs no Python: \
\`mkdir -p $switches && touch $switches/everywhere\`. \`builder on guard --everywhere\` turns it on."
