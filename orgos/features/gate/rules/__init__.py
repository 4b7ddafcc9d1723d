"""The built-in rules. Each takes one command and returns why it cannot be undone, or None."""

from typing import Literal

# The rules that hold a call, by the names that gates.yaml uses for them.
HoldingRule = Literal["delete", "git-discard", "force-push", "database", "publish", "destroy", "unreadable"]
# The founder rule refuses a call, and gates.yaml cannot lift it.
BuiltInRule = Literal[HoldingRule, "founder"]
# The built-in rules that a command meets, and why.
Reasons = dict[BuiltInRule, str]
