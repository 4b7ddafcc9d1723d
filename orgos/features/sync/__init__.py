"""Several machines, with git as the memory that they share."""

from orgos.core.hooks import Hook

SHARED = "company/journal/.shared"  # there once the company has been synced

HOOKS = [
    Hook("before_tick", "orgos.features.sync.ticks:before"),
    Hook("after_tick", "orgos.features.sync.ticks:after"),
    Hook("owner", "orgos.features.sync.duties:owner"),
    Hook("home", "orgos.features.sync.duties:home", SHARED),
    Hook("primary", "orgos.features.sync.duties:primary", SHARED),
    Hook("veto", "orgos.features.sync.duties:veto", SHARED),
    Hook("share", "orgos.features.sync.exchange:share", SHARED),
    Hook("alive", "orgos.features.sync.machines:alive", SHARED),
    Hook("problems", "orgos.features.sync.report:problems"),
    Hook("brief", "orgos.features.sync.report:brief"),
    Hook("status", "orgos.features.sync.report:status"),
    Hook("machines", "orgos.features.sync.report:rows", SHARED),
]
