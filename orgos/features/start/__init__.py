"""Starting a company, and the demo."""
