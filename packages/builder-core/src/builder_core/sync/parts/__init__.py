"""What each part of the setup wants in each harness's files."""
