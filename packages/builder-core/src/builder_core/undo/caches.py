"""Files that a tool makes again, or that nobody means to keep."""

from __future__ import annotations

import os

from builder_core.system.paths import is_within

_FOLDERS = frozenset(
    """
    __pycache__ .pytest_cache .mypy_cache .ruff_cache .import_linter_cache .hypothesis .tox .nox
    node_modules .next .nuxt .svelte-kit .turbo .parcel-cache .nyc_output .sass-cache .gradle
    .dart_tool .zig-cache .gocache
    """.split()  # noqa: SIM905
)
_FILES = (".DS_Store", "Thumbs.db", ".coverage", ".eslintcache", ".stylelintcache")
_ENDINGS = (".pyc", ".pyo", ".tsbuildinfo")
#: A tool puts one of these in a folder that it can make again.
_SIGNS = ("CACHEDIR.TAG", "pyvenv.cfg")
#: People also keep their own files under these names, so they count only where git ignores them.
_OUTPUT_FOLDERS = frozenset(
    """
    build dist target out obj coverage htmlcov .build _build .cache .output DerivedData Pods
    """.split()  # noqa: SIM905
)
_OUTPUT_ENDINGS = (".log", ".o", ".a", ".so", ".dylib", ".class", ".wasm")
#: The first bytes of a compiled program, on Linux and on macOS.
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_TEMPORARY = ("/tmp", "/var/tmp", "/var/folders", "/dev/shm")
_USER_CACHES = (".cache", "Library/Caches", "Library/Developer/Xcode/DerivedData", ".npm")


def is_folder(path: str) -> bool:
    name = os.path.basename(path)
    is_known = name in _FOLDERS or name.endswith(".egg-info")
    has_sign = is_known or any(os.path.isfile(os.path.join(path, sign)) for sign in _SIGNS)
    return has_sign and os.path.isdir(path) and not os.path.lexists(os.path.join(path, ".git"))


def is_file(path: str) -> bool:
    return os.path.basename(path) in _FILES or path.endswith(_ENDINGS)


def is_output_folder(path: str) -> bool:
    """Whether a build makes this folder, given that git ignores it."""
    return os.path.basename(path) in _OUTPUT_FOLDERS


def is_output_file(path: str) -> bool:
    """Whether a build or a run makes this file, given that git ignores it."""
    if path.endswith(_OUTPUT_ENDINGS):
        return True
    if os.path.islink(path) or not os.path.isfile(path) or not os.access(path, os.X_OK | os.R_OK):
        return False
    with open(path, "rb") as file:
        return file.read(4) in _COMPILED


def is_temporary(path: str, project: str) -> bool:
    """The nearest folder above it decides: a project or a home can be in /tmp too."""
    home = os.path.realpath(os.path.expanduser("~"))
    given = [os.environ[name] for name in ("TMPDIR", "XDG_CACHE_HOME") if os.environ.get(name)]
    places = (*_TEMPORARY, *given, *(os.path.join(home, name) for name in _USER_CACHES))
    kinds = {project: False, **dict.fromkeys(map(os.path.realpath, places), True), home: False}
    above = [folder for folder in kinds if is_within(path, folder)]
    return bool(above) and kinds[max(above, key=len)]
