"""The founder's desk: short numbers for the queue, answers, delegation and the attention report."""

from orgos.core.hooks import Hook

HOOKS = [
    Hook("number", "orgos.features.desk.numbers:number"),
    Hook("settle", "orgos.features.desk.numbers:keep_shown", given=".orgos/numbers.json"),
    Hook("queue", "orgos.features.desk.rules:items", given="company/decisions"),
    Hook("queue", "orgos.features.desk.unread:items", given="company/briefs"),
    Hook("pause", "orgos.features.operations.pauses:pause"),
    Hook("do attention", "orgos.features.desk.weekly:job"),
]
