# A script that was written for this harness talks to it directly, also where builder is absent.
if [ "$4" = --own ] || [ "$4" = "--written-for=$1" ]; then
  payload=$(cat)
  # Other harnesses read some hooks files too. builder exits 0 only if it answered one of those.
  for builder in "$data"/builder/plugins/*/bin/builder "$(command -v builder)" "$data"/builder/bin/*/builder; do
    if [ "$4" != --own ] && [ -x "$builder" ]; then
      printf '%s\n' "$payload" | "$builder" run-hook "$@" --root "${0%/*}/.." 2>/dev/null && exit 0
      break
    fi
  done
  for last; do :; done
  cd "${0%/*}/.." || exit 1
  # For a missing script, an interpreter exits 2, and that would block each call.
  case $last in *.builder/pack/*) [ -d .builder/pack ] || { echo "A hook needs the team's pack. Run: builder team install" >&2; exit 0; } ;; esac
  printf '%s\n' "$payload" | "$(command -v bash || echo sh)" -c "${last#--run=}"
  exit
fi
