"""The live agent sessions of this machine."""
