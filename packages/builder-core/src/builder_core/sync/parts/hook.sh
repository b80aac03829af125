#!/bin/sh
# `builder sync` writes this file. It hands one of this repository's hooks to builder.
case ${XDG_DATA_HOME-} in /*) data=$XDG_DATA_HOME ;; *) data=${HOME-}/.local/share ;; esac
said=
for builder in "$data"/builder/plugins/*/bin/builder "$(command -v builder)" "$data"/builder/bin/*/builder; do
  if [ -x "$builder" ]; then
    "$builder" run-hook "$@" --root "${0%/*}/.." && exit 0
    # A harness can deny the call for any other exit code, so a failure is only a message.
    said='A hook of this repository did not run, because builder failed. Upgrade builder.'
    break
  fi
done
