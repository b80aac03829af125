"""`builder completion`. Each script asks builder for the words, so an upgrade needs no new one."""

from __future__ import annotations

import argparse

from builder_core.commands import catalog, routes
from builder_core.errors import BuilderError
from builder_core.harness import registry

#: With no word from builder, each shell offers file names.
_SCRIPTS = {
    "bash": """_builder() {
  local IFS=$'\\n'
  COMPREPLY=($(builder completion bash -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _builder builder""",
    "zsh": """_builder() {
  local -a found
  found=(${(f)"$(builder completion zsh -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _builder builder""",
    "fish": """function __builder_words
    set -l typed (commandline -opc) (commandline -ct)
    set -l found (builder completion fish -- $typed[2..-1] 2>/dev/null)
    if set -q found[1]; printf '%s\\n' $found; else; __fish_complete_path $typed[-1]; end
end
complete -c builder -f -a '(__builder_words)'""",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(after_dashes=[])
    parser.add_argument("shell", choices=list(_SCRIPTS))


def _values(action: argparse.Action) -> list[str]:
    is_harness = action.dest.startswith("harness")
    return registry.names() if is_harness else [str(choice) for choice in action.choices or ()]


def _arguments(parser: argparse.ArgumentParser, typed: list[str], start: str) -> list[str]:
    options = {name: action for action in parser._actions for name in action.option_strings}
    places = [action for action in parser._actions if not action.option_strings]
    owner = None  # the option whose value comes next
    for index, word in enumerate(typed):
        if word == "--":
            return []
        if owner or word.startswith("-"):
            owner = options[word] if word in options and options[word].nargs != 0 else None
        elif word in routes.subcommands(parser):
            return _arguments(routes.subcommands(parser)[word], typed[index + 1 :], start)
        elif places and places[0].nargs not in ("*", "+"):
            del places[0]
    if owner:
        return _values(owner)
    if places and not start.startswith("-"):
        return _values(places[0])
    return [name for name in options if name.startswith("--")]


def _words(typed: list[str], start: str) -> list[str]:
    if name := routes.name_in(typed):
        try:
            return _arguments(routes.parser_for(name), typed[len(name.split()) :], start)
        except BuilderError:  # a plugin copy cannot load this command
            return []
    names = (name.split() for name in catalog.ROUTES)
    return [words[len(typed)] for words in names if words[: len(typed)] == typed]


def run(options: argparse.Namespace) -> int:
    if not options.after_dashes:
        print(_SCRIPTS[options.shell])
        return 0
    *typed, start = options.after_dashes
    for word in dict.fromkeys(_words(typed, start)):
        if word.startswith(start):
            print(word)
    return 0
