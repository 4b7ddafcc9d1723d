"""GitHub: builds and merges of the tasks' pull requests, by polling."""

from orgos.core.hooks import Hook

HOOKS = [
    Hook("before_tick", "orgos.adapters.github.poll:when_due", "company/tasks"),
    Hook("problems", "orgos.adapters.github.settings:problems", "company/tasks"),
    Hook("secrets", "orgos.adapters.github.settings:secrets"),
]
