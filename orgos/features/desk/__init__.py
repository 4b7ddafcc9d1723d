"""The founder's desk: short numbers for the queue, answers, delegation and the attention report."""

RULE = "rule"  # the kind of item that proposes a rule
RULE_ANSWERS = "a proposed rule takes yes, no or snooze 2d. Nothing was changed."
ATTENTION = "attention"  # the built-in job, and the type of the signal that it sends
SHOWN_NUMBERS = "numbers.json"  # in .orgos/: the numbers that readers have shown, until they are journalled
