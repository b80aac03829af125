"""builder's project files for Antigravity."""
