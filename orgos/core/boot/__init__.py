"""The prompt that a role starts from: the seven steps, their budget, and boot records."""
