"""`orgos import`: a reader for each outside format gives a `Bundle`, and `plan` finds its place in the company."""

from orgos.core.hooks import Hook

SHELF = "company/imports"
HOOKS = [
    Hook("boot", f"{__name__}.linked:for_boot", SHELF),
    Hook("problems", f"{__name__}.linked:problems", SHELF),
]
