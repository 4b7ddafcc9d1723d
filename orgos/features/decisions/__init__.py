"""Two doors: what can be undone is recorded and goes ahead, and what cannot waits for the founder."""

UNDECIDED = "undecided"  # the type of the signal which tells an asker that its date has passed
