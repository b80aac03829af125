"""mypy checks each module against the contract here. Nothing imports this file."""

from builder_antigravity import adapter, surface
from builder_core.harness import contract

_adapter: contract.Dialect = adapter
_surface: contract.ProjectFiles = surface
