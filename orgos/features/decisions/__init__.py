"""Two doors: what can be undone is recorded and goes ahead, and what cannot waits for the founder."""

from orgos.core.hooks import Hook

HOOKS = [
    Hook("queue", "orgos.features.decisions.showing:items"),
    Hook("boot", "orgos.features.decisions.showing:boot"),
    Hook("evening", "orgos.features.decisions.showing:evening", given="company/decisions"),
    Hook("problems", "orgos.features.decisions.doors:problems"),
    Hook("verdict proposal", "orgos.features.decisions.proposals:apply"),
]
