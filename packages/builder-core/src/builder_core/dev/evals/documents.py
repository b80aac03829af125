"""Read a TOML or JSON file into its model, or say what is wrong with it."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TypeVar

import tomli
from pydantic import BaseModel, ConfigDict, ValidationError

from builder_core.errors import BuilderError
from builder_core.system import files


class Document(BaseModel):
    model_config = ConfigDict(extra="forbid")


_D = TypeVar("_D", bound=Document)


def read(path: Path, model: type[_D], fix: str) -> _D:
    parse = tomli.loads if path.suffix == ".toml" else json.loads
    try:
        return model.model_validate(parse(files.read(str(path))))
    except ValidationError as invalid:
        first = invalid.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the file"
        raise BuilderError(f"{path}: `{where}`: {first['msg']}.", fix) from invalid
    except (ValueError, RecursionError) as error:
        raise BuilderError(f"{path} does not parse: {error}.", fix) from error


def write(path: Path, document: Document) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    files.write(str(path), document.model_dump_json(indent=2) + "\n", 0o644)
