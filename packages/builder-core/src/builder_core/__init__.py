"""The core of builder: habits, hooks and commands for every harness."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec

__version__ = "0.1.0"  # x-release-please-version


class _Moved:
    """Python asks this finder last, so only an import of a path that is gone pays for it."""

    @staticmethod
    def find_spec(name: str, *_: object) -> "ModuleSpec | None":
        if not name.startswith(f"{__name__}.") or "._moved" in name:
            return None
        try:
            from builder_core._moved import finder
        except ModuleNotFoundError:  # a plugin copy has none
            return None
        return finder.find(name)


sys.meta_path.append(_Moved)
