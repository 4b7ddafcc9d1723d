"""Chat: pushes through one durable outbox, and the founder's messages by polling. See docs/chat.md."""

from orgos.core.hooks import Hook

_GIVEN = "company/company.yaml"
HOOKS = [
    Hook("settle", "orgos.adapters.chat.channels:meet", _GIVEN),
    Hook("problems", "orgos.adapters.chat.channels:problems", _GIVEN),
    Hook("secrets", "orgos.adapters.chat.channels:secrets"),
    Hook("before_tick", "orgos.adapters.chat.ticks:before", _GIVEN),
    Hook("after_tick", "orgos.adapters.chat.ticks:after", _GIVEN),
]
