"""What a repository's harness files hold now, for `builder init`. One collector for each kind."""
