"""Two doors: what can be undone is recorded and goes ahead, and what cannot waits for the founder."""
