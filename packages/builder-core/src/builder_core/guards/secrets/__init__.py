"""The scan that keeps a credential from going out under a rule."""
