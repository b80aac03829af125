"""A first look at shell text. Each call takes it, so this module imports nothing."""

from __future__ import annotations

PROGRAMS = frozenset(("rm", "unlink", "shred", "rimraf", "truncate", "mv", "cp", "ln", "tee", "dd"))
GIT_VERBS = frozenset(
    """
    reset checkout restore switch clean stash branch worktree rm mv merge rebase cherry-pick revert
    am submodule checkout-index read-tree
    """.split()  # noqa: SIM905
)
#: These verbs and programs are common, and they destroy only with one of their words.
_ONLY_WITH = {
    "stash": ("drop", "clear"),
    "worktree": ("remove",),
    "submodule": (" -f", "--f"),
    **dict.fromkeys(("merge", "rebase", "cherry-pick", "revert", "am"), ("--ab", "--sk")),
}
_HARMLESS = (">/dev/null", "> /dev/null", ">&1", ">&2", ">>")
_WORDS = str.maketrans(";&|()<>`/{}=,[]$", " " * 16, "'\"\\")


def might_lose(text: str) -> bool:
    """False only if no command in the text is one that `losses` knows."""
    plain = text.replace("\\\n", "")
    for redirect in _HARMLESS:
        plain = plain.replace(redirect, " ")
    if ">" in plain:
        return True
    words = set(plain.replace(".exe", "").translate(_WORDS).split())
    found = words & (PROGRAMS | GIT_VERBS if "git" in words else PROGRAMS)
    return "-delete" in words or any(
        sign in plain for word in found for sign in _ONLY_WITH.get(word, ("",))
    )
