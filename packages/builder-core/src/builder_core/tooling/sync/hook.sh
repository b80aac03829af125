#!/bin/sh
# `builder sync` writes this file. It hands one of this repository's hooks to builder.
case ${XDG_DATA_HOME-} in /*) data=$XDG_DATA_HOME ;; *) data=${HOME-}/.local/share ;; esac
for builder in "$data"/builder/plugins/*/bin/builder "$(command -v builder)" "$data"/builder/bin/*/builder; do
  if [ -x "$builder" ]; then
    # Exit 2 would block the agent, so a failure of builder itself is exit 1.
    "$builder" run-hook "$@" --root "${0%/*}/.." || exit 1
    exit 0
  fi
done
