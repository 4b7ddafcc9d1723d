"""What the company knows: notes, the sealed kernel, search, and each role's memory and lessons."""
