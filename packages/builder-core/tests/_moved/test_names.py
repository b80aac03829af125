"""Each Python name of the first release still works.

released-names.txt is frozen. A line has a module, then its public names. `name(a,b=,*,c=)` gives
the parameters, and `=` marks one with a default.
"""

import importlib
import inspect
from functools import reduce
from pathlib import Path

import pytest

ROWS = [line.split() for line in Path(__file__).with_name("released-names.txt").open()]


def faults(module, entry):
    name, _, parameters = entry.rstrip(")").partition("(")
    try:
        found = reduce(getattr, name.split("."), module)
        if "(" in entry and not (inspect.isclass(found) and not parameters):
            accepts(inspect.signature(found), *parameters.partition("*")[::2])
    except (AttributeError, TypeError) as error:
        yield f"{entry}: {error}"


def accepts(signature, by_place, by_name):
    """The released call, with each argument by place, by name, and with no optional one."""
    places, names = ([word for word in text.split(",") if word] for text in (by_place, by_name))
    keywords = {word.rstrip("="): 0 for word in (*places, *names)}
    signature.bind(**keywords)
    signature.bind(**{word: 0 for word in keywords if word in (*places, *names)})
    bound = signature.bind(*places, **{word.rstrip("="): 0 for word in names})
    if [value.rstrip("=") for value in bound.args[: len(places)]] != list(bound.arguments)[
        : len(places)
    ]:
        raise TypeError("the order of the parameters has changed")


def test_each_released_name_imports_and_takes_its_arguments():
    found = [
        f"{path}:{fault}"
        for path, *entries in ROWS
        for entry in ["__name__", *entries]
        for fault in faults(importlib.import_module(path), entry)
    ]
    assert found == []


@pytest.mark.parametrize("path", ["builder_core.nothing", "builder_core.habits.record.nothing"])
def test_a_path_that_never_was_is_not_found(path):
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module(path)


def test_an_old_path_gives_the_same_class():
    from builder_core.basics.errors import BuilderError as Old

    from builder_core.errors import BuilderError

    assert Old is BuilderError
