"""What setup must know of pi. No companion has a verified command for it."""

from builder_core.harness import defaults

REQUEST_WORDS: tuple[str, ...] = ()
SERVICE_WORDS = defaults.SERVICE_WORDS

older_state_folder = defaults.older_state_folder
companions = defaults.companions
