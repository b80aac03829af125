"""Remove a ticket's worktree, branch and claim, but only when that loses nothing."""
