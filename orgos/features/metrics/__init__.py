"""How well signals and tasks flow, and one signal when a figure crosses its threshold."""
