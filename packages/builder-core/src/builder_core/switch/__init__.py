"""Turn builder off and on."""
