"""What builder knows of each tool. A family loads only when a command names one of its tools."""
