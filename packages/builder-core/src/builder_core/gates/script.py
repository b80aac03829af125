"""The text of the hook script. One text serves each hook name."""

from __future__ import annotations

import os

from builder_core.text.quoting import shell_word

FOLDER = "builder-hooks"
MARK = "# Written by builder, which replaces any edit. Put your own hook where it always was."
#: The exit code of a gate that says no. Any other failure means that this builder cannot run.
REFUSED = 75
GATES = ("commit-msg", "pre-commit", "pre-push")
MOVES = ("post-checkout", "post-merge", "post-rewrite")
#: It calls builder only when another tool has written over a gate, to restore the gate in time.
MEND = "prepare-commit-msg"
#: The first hook of each other git command. It adds a script for each later hook that someone has,
#: so git starts no process for the many that nobody has.
ALWAYS = (
    *GATES,
    *MOVES,
    MEND,
    "applypatch-msg",
    "p4-pre-submit",
    "pre-auto-gc",
    "pre-merge-commit",
    "pre-rebase",
    "pre-receive",
    "sendemail-validate",
)
#: Asks for the folder that git would use without builder.
EARLIER = ("config", "--type=path", "--get", "core.hooksPath", f"!/{FOLDER}$")

_BOOT = "import sys; del sys.path[0]; from builder_core.cli import launch; launch()"
# Each variable has a prefix, because a plain name could be one that the person exports.
_TEXT = r"""#!/bin/sh
@MARK@
_b_name=${0##*/} _b_here=${0%/*}
_b_folder=$(unset GIT_CONFIG; exec git @EARLIER@) || _b_folder=${_b_here%/*}/hooks
_b_own=$_b_folder/$_b_name
if [ ! -f "$_b_own" ] || [ ! -x "$_b_own" ] || [ "$_b_own" -ef "$0" ]; then _b_own=; fi

for _b_hook in "${_b_folder:-/dev/null}"/*; do
  _b_new=$_b_here/${_b_hook##*/}
  case ${_b_hook##*/} in *.*) continue ;; esac
  if [ -f "$_b_hook" ] && [ -x "$_b_hook" ] && [ ! -e "$_b_new" ]; then
    _b_draft=$_b_new.$$.tmp
    { command -p cp -p "$0" "$_b_draft" && command -p mv "$_b_draft" "$_b_new"; } 2>/dev/null
  fi
done

_b_input='' _b_kind=$_b_name
if [ "$_b_name" = @MEND@ ]; then
  for _b_hook in @GATES@; do
    _b_line=
    { read -r _b_line && read -r _b_line; } 2>/dev/null <"$_b_here/$_b_hook"
    [ "$_b_line" = @QUOTED_MARK@ ] || _b_kind=mend
  done
fi
case $_b_kind in
  pre-push | post-rewrite) _b_input=$(command -p cat) ;;
  commit-msg | pre-commit | post-checkout | post-merge | mend) ;;
  *)
    if [ "$_b_name" = pre-receive ]; then
      # git leaves a part of its work to these two, if they are there at all.
      for _b_hook in proc-receive push-to-checkout; do
        [ -x "$_b_folder/$_b_hook" ] || command -p rm -f "$_b_here/$_b_hook"
      done
    fi
    [ -z "$_b_own" ] || exec "$_b_own" "$@"
    exit 0
    ;;
esac

_b_run() {
  case $_b_name in
    pre-push | post-rewrite)
      { [ -z "$_b_input" ] || printf '%s\n' "$_b_input"; } 2>/dev/null | "$@"
      ;;
    *) "$@" ;;
  esac
}

# The person's hook goes first, because it can change the index or the message.
_b_status=0
if [ -n "$_b_own" ]; then
  _b_run "$_b_own" "$@"
  _b_status=$?
fi
case $_b_name$_b_status in post-* | *[!0-9]0) ;; *) exit "$_b_status" ;; esac
# git gives post-checkout a 0 for the checkout of a file.
if [ "$_b_name ${3-}" = 'post-checkout 0' ]; then exit "$_b_status"; fi

_b_try() {
  case $1 in /*) [ -x "$1" ] || return ;; *) return ;; esac
  _b_said=$(_b_run "$@" 2>&1)
  case $? in 0) ;; @REFUSED@) _b_status=1 ;; *) return ;; esac
  [ -z "$_b_said" ] || printf '%s\n' "$_b_said" >&2
  exit "$_b_status"
}

set -- gate "$_b_name" --from-hook -- "$@"
[ "$#" -gt 4 ] || set -- gate "$_b_name" --from-hook
for _b_launcher in @LAUNCHERS@; do _b_try "$_b_launcher" "$@"; done
_b_try @PYTHON@ -E -X utf8 -c @BOOT@ "$@"
_b_try "$(command -v builder)" "$@"
# A commit runs two gates. One message is enough.
[ "$_b_name" = pre-commit ] ||
  printf '%s\n' "builder is gone or cannot run, so its git gates are off." \
    "Install it again, or delete $_b_here." >&2
exit "$_b_status"
"""


def text(python: str, plugin: str, data: str) -> str:
    """`plugin` is the folder of the builder that ran the install. A wheel has none."""
    launchers = [shell_word(os.path.join(plugin, "bin", "builder"))] if plugin else []
    if os.path.basename(plugin).partition(".")[0].isdecimal():  # an upgrade puts one beside it
        launchers.append(f"{shell_word(os.path.dirname(plugin))}/*/bin/builder")
    launchers += [
        f"{shell_word(data)}/{name}" for name in ("plugins/*/bin/builder", "bin/*/builder")
    ]
    values = {
        "MARK": MARK,
        "QUOTED_MARK": shell_word(MARK),
        "MEND": MEND,
        "GATES": " ".join(GATES),
        "EARLIER": " ".join(map(shell_word, EARLIER)),
        "REFUSED": str(REFUSED),
        "LAUNCHERS": " ".join(launchers),
        "PYTHON": shell_word(python),
        "BOOT": shell_word(_BOOT),
    }
    pieces = _TEXT.replace('"$@"', "\0").split("@")
    pieces[1::2] = [values[name] for name in pieces[1::2]]
    return "".join(pieces).replace("\0", '"$@"')
