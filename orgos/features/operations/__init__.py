"""Unattended operation: serve, wakes, budgets and brakes, health, and the rehearsal."""

from orgos.core.hooks import Hook

HOOKS = [
    Hook("paused", f"{__name__}.brakes:is_paused"),
    Hook("queue", f"{__name__}.brakes:items"),
    Hook("arrange", f"{__name__}.brakes:arrange"),
    Hook("due", f"{__name__}.wakes:due"),
    Hook("veto", f"{__name__}.guard:veto"),
    Hook("step", f"{__name__}.guard:step"),
    Hook("blocked", f"{__name__}.budgets:blocked"),
    Hook("reserve", f"{__name__}.budgets:reserve"),
    Hook("reserve", f"{__name__}.wakes:reserve"),
    Hook("reserve", f"{__name__}.loops:reserve"),
    Hook("started", f"{__name__}.loops:started"),
    Hook("started", f"{__name__}.storms:started"),
    Hook("ended", f"{__name__}.budgets:ended"),
    Hook("ended", f"{__name__}.wakes:ended"),
    Hook("ended", f"{__name__}.failures:ended"),
    Hook("ended", f"{__name__}.heartbeat:ended"),
    Hook("problems", f"{__name__}.limits:problems"),
    Hook("problems", f"{__name__}.health:problems"),
    Hook("problems", f"{__name__}.heartbeat:problems"),
    Hook("do health", f"{__name__}.health:job"),
    Hook("do health-digest", f"{__name__}.health:digest"),
    Hook("prompt heartbeat", f"{__name__}.heartbeat:prompt"),
]
