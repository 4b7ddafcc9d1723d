"""How well signals and tasks flow, and one signal when a figure crosses its threshold."""

from orgos.core.hooks import Hook

HOOKS = [
    Hook("step", "orgos.features.metrics.thresholds:step", "company/company.yaml"),
    Hook("problems", "orgos.features.metrics.thresholds:problems", "company/company.yaml"),
]
