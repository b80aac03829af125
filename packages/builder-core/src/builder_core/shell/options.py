"""Split a program's arguments into options and operands, as getopt does."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection


class Options:
    """`valued` names each option that takes a value, such as ("-X", "--request").

    With `bundles`, -sSd is three options and -XPOST has a value. Turn it off for a program whose
    long options have one dash. With `in_order`, the first operand ends the options.
    """

    def __init__(
        self,
        words: list[str],
        valued: Collection[str] = (),
        *,
        bundles: bool = True,
        in_order: bool = False,
    ) -> None:
        #: Each option in order, with its value or None.
        self.pairs: list[tuple[str, str | None]] = []
        self.operands: list[str] = []
        rest = iter(words)
        for word in rest:
            if word == "--":
                self.operands += rest
            elif word == "-" or not word.startswith("-"):
                self.operands += [word, *(rest if in_order else ())]
            elif word.startswith("--") or not bundles:
                name, equals, value = word.partition("=")
                following = next(rest, "") if name in valued and not equals else None
                self.pairs.append((name, type(word)(value) if equals else following))
            else:
                for place, letter in enumerate(word[1:], 2):
                    if "-" + letter in valued:
                        self.pairs.append(
                            ("-" + letter, type(word)(word[place:]) or next(rest, ""))
                        )
                        break
                    self.pairs.append(("-" + letter, None))

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.pairs)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.pairs if name in names and value is not None]

    def value(self, *names: str) -> str | None:
        """The last one given."""
        found = self.values(*names)
        return found[-1] if found else None


def verb_options(words: list[str], valued: str, flags: str = "") -> Options:
    """Like Options, but a long name can be cut to a prefix that no other name shares."""
    takes = valued.split()
    names = [name for name in (*takes, *flags.split()) if name.startswith("--")]
    whole: dict[str, str] = {}
    for name in names:
        for end in range(3, len(name)):
            whole[name[:end]] = name[:end] if name[:end] in whole else name
    whole.update((name, name) for name in names)
    options = Options(words, {*takes, *(short for short in whole if whole[short] in takes)})
    options.pairs = [(whole.get(name, name), value) for name, value in options.pairs]
    return options


def git_options(words: list[str]) -> Options:
    """git's own options. The operands are the verb and its arguments."""
    valued = "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source"
    return Options(words, (*valued.split(), "--shallow-file"), bundles=False, in_order=True)
