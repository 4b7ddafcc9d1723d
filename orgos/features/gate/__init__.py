"""The gate: judges an agent's tool call before it runs. It stops mistakes, and is not a sandbox."""

from orgos.core.hooks import Hook

HOOKS = [
    Hook("problems", "orgos.features.gate.settings:problems", "protocols"),
    Hook("started", "orgos.features.gate.watch:started"),
    Hook("ended", "orgos.features.gate.watch:ended"),
    Hook("pulled", "orgos.features.gate.watch:pulled"),
]
