"""Several machines, with git as the memory that they share."""

SHARED = "company/journal/.shared"  # there once the company has been synced
