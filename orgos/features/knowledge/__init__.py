"""What the company knows: notes, the sealed kernel, search, and each role's memory and lessons."""

from orgos.core.hooks import Hook

HOOKS = (
    Hook("reads", f"{__name__}.serving:choose"),
    Hook("boot", f"{__name__}.memory:for_boot"),
    Hook("problems", f"{__name__}.serving:problems"),
    Hook("queue", f"{__name__}.unsealed:items"),
    Hook("brief", f"{__name__}.lessons:for_brief"),
    Hook("settle", f"{__name__}.lessons:commit_owed"),
    Hook("verdict kernel", f"{__name__}.proposals:apply"),
    Hook("founded", f"{__name__}.kernel:seal_first"),
    Hook("do kb-review", f"{__name__}.review:job"),
    Hook("do kb-pull", f"{__name__}.vaults:job"),
)
