"""Memory Garden: reviewer roles hold the founder's week against the values that the founder wrote down."""

from orgos.core.hooks import Hook

HOOKS = [
    Hook("prompt garden", "orgos.features.garden.week:prompt"),
    Hook("ended", "orgos.features.garden.session:gather"),
    Hook("step", "orgos.features.garden.session:gather"),
    Hook("problems", "orgos.features.garden.week:problems", given="protocols/schedules.yaml"),
]
