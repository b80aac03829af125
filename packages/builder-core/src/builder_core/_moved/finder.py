"""Make a module of an earlier release from the code that has its names now.

The hooks of an old port come through here, so it avoids the slow importlib.abc and importlib.util.
"""

from __future__ import annotations

from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

from builder_core._moved.table import FOLDERS, MODULES, NAMES

_CORE = "builder_core."


class _Loader:
    def __init__(self, home: str | None) -> None:
        self._home = home

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def spec(self, name: str) -> ModuleSpec:
        return ModuleSpec(name, self, is_package=self._home is None)  # type: ignore[arg-type]

    def exec_module(self, module: ModuleType) -> None:
        if self._home:
            own = vars(import_module(_CORE + self._home)).items()
            vars(module).update({name: value for name, value in own if name[:2] != "__"})
        for name, target in NAMES.get(module.__name__.removeprefix(_CORE), {}).items():
            home, _, new_name = target.partition(":")
            found = import_module(_CORE + (home or self._home or ""))
            setattr(module, name, getattr(found, new_name or name))


def find(name: str) -> ModuleSpec | None:
    old = name.removeprefix(_CORE)
    folder, _, file = old.rpartition(".")
    if old in MODULES:
        return _Loader(MODULES[old]).spec(name)
    if any(f"{known}.".startswith(f"{old}.") for known in (*FOLDERS, *MODULES)):
        return _Loader(None).spec(name)
    if folder in FOLDERS and PathFinder.find_spec(
        file, import_module(_CORE + FOLDERS[folder]).__path__
    ):
        return _Loader(f"{FOLDERS[folder]}.{file}").spec(name)
    return None
