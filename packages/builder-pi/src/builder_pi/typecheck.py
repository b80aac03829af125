"""mypy checks each module against the contract here. Nothing imports this file."""

from builder_core.harness import contract
from builder_pi import adapter, installer, manifest, runner, setup, surface, transcript

_adapter: contract.Adapter = adapter
_installer: contract.Installer = installer
_setup: contract.Setup = setup
_manifest: contract.Manifest = manifest
_surface: contract.ProjectFiles = surface
_transcript: contract.Provider = transcript
_runner: contract.Runner = runner
