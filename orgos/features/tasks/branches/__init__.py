"""Code without GitHub: a task's local branch, the worktrees that runs get on it, its check and its merge."""
