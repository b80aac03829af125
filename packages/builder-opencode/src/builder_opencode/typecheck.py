"""mypy checks each module against the contract here. Nothing imports this file."""

from builder_core.harness import contract
from builder_opencode import (
    adapter,
    evals,
    installer,
    manifest,
    reviewer,
    runner,
    runner_2,
    setup,
    surface,
    transcript,
)

_adapter: contract.Adapter = adapter
_installer: contract.Installer = installer
_setup: contract.Setup = setup
_manifest: contract.Manifest = manifest
_surface: contract.ProjectFiles = surface
_transcript: contract.Provider = transcript
_reviewer: contract.Reviewer = reviewer
_runner: contract.Runner = runner
_runner_2: contract.Runner = runner_2
_evals: contract.Headless = evals
