"""One `builder.json`, projected to the project files of each harness."""
