"""What an HTTP client sends."""
