"""Redirects, and the programs that remove or overwrite files."""

from __future__ import annotations

import itertools
import os

from builder_core.shell.command import Command, Word
from builder_core.shell.options import verb_options
from builder_core.undo.aims import Aims, entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_HOME_PATTERNS = ("*", ".*", "**")
#: The words of `find` that only choose files, by the number of values that each takes.
_FIND = {
    0: "( ) ! -a -and -o -or -not -empty -depth -prune -xdev -mount -true -false -executable",
    1: """-name -iname -path -ipath -wholename -regex -iregex -regextype -type -maxdepth -mindepth
    -mtime -mmin -ctime -cmin -atime -amin -newer -newermt -size -perm -user -group -lname""",
}
_REMOVERS = ("rm", "unlink", "shred", "rimraf")
_FIND_SECONDS = 3


def _paths(aims: Aims, command: Command, words: list[str]) -> list[str]:
    return [path for word in words for path in aims.expand(command.cwd, word)]


def _rm(aims: Aims, command: Command) -> None:
    options = verb_options(command.words[1:], "", "--recursive")
    folders = options.has("-r", "-R", "--recursive") or command.program == "rimraf"
    home = os.path.realpath(os.path.expanduser("~"))
    for path in _paths(aims, command, options.operands):
        above, name = os.path.split(path.rstrip("/"))
        if folders and name in _HOME_PATTERNS and os.path.realpath(above) == home:
            aims.takes_home = True
        aims.remove(path, folders=folders)


def _overwrite(aims: Aims, command: Command) -> None:
    words = command.words[1:]
    if command.program == "dd":
        names = [type(word)(word[3:]) for word in words if word.startswith("of=")]
    else:
        options = verb_options(words, "-s --size -r --reference -n --iterations", "--append")
        names = [] if options.has("-a", "--append") else options.operands
    for path in _paths(aims, command, names):
        aims.overwrite(path)


def _copy_onto(aims: Aims, source: str, target: str) -> None:
    if os.path.isdir(source) and os.path.isdir(target) and not os.path.islink(source):
        for name in os.listdir(source):
            _copy_onto(aims, os.path.join(source, name), os.path.join(target, name))
    elif os.path.lexists(target) or aims.moved:
        aims.overwrite(target)
        if os.path.islink(target):  # some options replace the link
            aims.remove(target)


def transfer(aims: Aims, command: Command) -> None:
    """cp, mv and ln."""
    flags = "--no-clobber --no-target-directory --force"
    options = verb_options(command.words[1:], "-t --target-directory -S --suffix", flags)
    is_link = command.program == "ln"
    keeps = not options.has("-f", "--force") if is_link else options.has("-n", "--no-clobber")
    given = options.value("-t", "--target-directory")
    names = [*options.operands, *([given] if given else [])]
    if keeps or len(names) < 2:
        return
    whole = options.has("-T", "--no-target-directory") or (is_link and options.has("-n", "-h"))
    for place in _paths(aims, command, names[-1:]):
        is_folder = place.endswith("/") or len(names) > 2 or (os.path.isdir(place) and not whole)
        if not is_folder and any(isinstance(name, Word) for name in names):
            aims.overwrite(place)
        for source in _paths(aims, command, names[:-1]):
            target = place
            if is_folder:
                target = os.path.join(place, os.path.basename(source.rstrip("/")))
            if command.program == "cp":
                _copy_onto(aims, source, target)
                continue
            aims.remove(target, folders=False)
            if not is_link:
                aims.moved[entry(target)] = aims.moved.pop(entry(source), entry(source))


def _search(words: list[str], piped: bool) -> list[str] | None:
    """The words of a `find` that lists what this one removes. None if one of them can act."""
    starts = next((n for n, word in enumerate(words) if word[:1] in "-(!"), len(words))
    listing, rest = words[:starts], iter(words[starts:])
    for word in rest:
        if word in _FIND[0].split():
            listing.append(word)
        elif word in _FIND[1].split():
            listing += [word, next(rest, "")]
        elif word in ("-print", "-print0"):
            listing.append("-print0" if piped else "-true")
        elif word == "-delete":
            listing += ["!", "-type", "d", "-print0"]
        elif word in ("-exec", "-execdir") and os.path.basename(next(rest, "")) in _REMOVERS:
            if any(each[:1] != "-" and each != "{}" for each in _until_end(rest)):
                return None
            listing.append("-print0")
        else:
            return None
    if "-print0" not in listing:
        listing = [*listing[:starts], "(", *(listing[starts:] or ["-true"]), ")", "-print0"]
    return listing


def _until_end(rest: Iterator[str]) -> list[str]:
    return list(itertools.takewhile(lambda word: word not in (";", "+"), rest))


def find(aims: Aims, command: Command, *, piped: bool = False) -> bool:
    """Ask `find` itself, with no action but a listing. Return whether it could tell."""
    from builder_core.system import deadline, process

    words = command.words[1:]
    listing = None if any(isinstance(word, Word) for word in words) else _search(words, piped)
    starts = list(itertools.takewhile(lambda word: word[:1] not in "-(!", words))
    places = _paths(aims, command, starts or ["."])
    if listing and places and command.cwd:
        # -path and -regex match a path as it was typed, so a relative start stays relative.
        typed = [place.removeprefix(os.path.join(command.cwd, "")) for place in places]
        typed = places if any(word[0] == "/" for word in starts) else typed
        asked = ["find", *(word if word[0] not in "-(!" else f"./{word}" for word in typed)]
        asked += listing[len(starts) :]
        result = process.run(asked, seconds=deadline.left(_FIND_SECONDS), cwd=command.cwd)
        for path in filter(None, result.out.split("\0")):
            aims.remove(os.path.join(command.cwd, path))
        return True
    aims.unknown.update(places)
    return False


PROGRAMS = {
    **dict.fromkeys(("rm", "unlink", "rimraf"), _rm),
    **dict.fromkeys(("truncate", "shred", "tee", "dd"), _overwrite),
    **dict.fromkeys(("cp", "mv", "ln"), transfer),
}


def note(aims: Aims, command: Command, before: Command | None) -> None:
    for name in command.writes:
        if name not in command.appends and not name.startswith("/dev/"):
            for path in aims.expand(command.cwd, name):
                aims.overwrite(path)
    if command.program == "find" and "-delete" in command.words:
        find(aims, command)
    elif command.program in PROGRAMS:
        is_fed = command.program in _REMOVERS and command.via[-1:] in (("xargs",), ("find -exec",))
        source = before if is_fed and before and before.program == "find" else None
        if not (source and find(aims, source, piped=command.via[-1] == "xargs")):
            PROGRAMS[command.program](aims, command)
