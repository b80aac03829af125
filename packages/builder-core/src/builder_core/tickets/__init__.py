"""One ticket, one worktree, one writer."""
