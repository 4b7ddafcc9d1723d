"""`engine: temporal`: schedulers hand each slot to Temporal, and workers on any machine run it."""

from orgos.core.hooks import Hook

_SETTINGS = "company/company.yaml"

HOOKS = [
    Hook("after_tick", "orgos.adapters.temporal.scheduler:hand_over", _SETTINGS),
    Hook("problems", "orgos.adapters.temporal.options:problems", _SETTINGS),
    Hook("secrets", "orgos.adapters.temporal.options:secrets", _SETTINGS),
    Hook("machine_warnings", "orgos.adapters.temporal.options:warnings", _SETTINGS),
]
