"""Make a module of an earlier release from the code that has its names now."""

from __future__ import annotations

from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

from builder_core._moved.table import FOLDERS, MODULES, NAMES

_CORE = "builder_core."


class _Loader(Loader):
    def __init__(self, home: str | None) -> None:
        self._home = home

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
        return ModuleSpec(name, _Loader(MODULES[old]))
    if any(f"{known}.".startswith(f"{old}.") for known in (*FOLDERS, *MODULES)):
        return ModuleSpec(name, _Loader(None), is_package=True)
    if folder in FOLDERS and find_spec(f"{_CORE}{FOLDERS[folder]}.{file}"):
        return ModuleSpec(name, _Loader(f"{FOLDERS[folder]}.{file}"))
    return None
