"""Tasks with leases, and the router that moves them from new to done."""

from orgos.core.hooks import Hook

_TASKS = "company/tasks"
HOOKS = [
    Hook("settle", "orgos.features.tasks.router:settle", _TASKS),
    Hook("ended", "orgos.features.tasks.router:run_ended", _TASKS),
    Hook("boot", "orgos.features.tasks.agenda:boot", _TASKS),
    Hook("work", "orgos.features.tasks.agenda:has_work", _TASKS),
    Hook("queue", "orgos.features.tasks.notices:dead_letters", _TASKS),
    Hook("brief", "orgos.features.tasks.notices:brief", _TASKS),
    Hook("evening", "orgos.features.tasks.notices:evening", _TASKS),
    Hook("problems", "orgos.features.tasks.notices:problems", _TASKS),
    Hook("problems", "orgos.features.tasks.workflow:problems", "protocols"),
]
