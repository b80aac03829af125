"""Runs of real harnesses against a scripted model, in a throwaway home."""
