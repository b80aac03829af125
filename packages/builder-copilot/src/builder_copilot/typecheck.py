"""mypy checks each module against the contract here. Nothing imports this file."""

from builder_copilot import (
    adapter,
    evals,
    installer,
    manifest,
    runner,
    scripts,
    setup,
    surface,
    transcript,
)
from builder_core.harness import contract

_adapter: contract.Adapter = adapter
_installer: contract.Installer = installer
_setup: contract.Setup = setup
_manifest: contract.Manifest = manifest
_scripts: contract.Scripts = scripts
_surface: contract.ProjectFiles = surface
_transcript: contract.Provider = transcript
_runner: contract.Runner = runner
_evals: contract.Headless = evals
