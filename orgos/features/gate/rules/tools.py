"""What the name and input of an MCP tool give away."""

import re

from orgos.features.gate.calls import Call
from orgos.features.gate.rules.databases import destructive_sql
from orgos.features.gate.rules.identity import is_founder

_READING = {"get", "list", "search", "read", "describe", "explain", "validate", "preview", "draft"}
_MAKING = {"create", "add", "new", "share", "submit", "schedule", "send"}
_SOCIAL = (
    "linkedin twitter x bluesky bsky mastodon facebook instagram reddit tiktok youtube medium substack "
    "weibo xiaohongshu"
)
_LARGE = "repo repository database db project bucket cluster volume instance table collection account all"


def tool_finding(call: Call) -> tuple[str, str] | None:
    """The built-in rule that the call meets, and why."""
    fields, verbs = call.input or {}, set(call.verbs)
    if "__" not in call.tool:
        return None
    if "orgos" in call.tool and any(
        is_founder(str(fields.get(key))) for key in ("as", "role", "actor", "from")
    ):
        return "founder", "acts as the founder"
    if verbs & _READING:
        return None
    for key in ("sql", "query", "statement"):
        if verbs & {"sql", "query", "execute", "migration"} and (
            reason := destructive_sql(str(fields.get(key)))
        ):
            return "database", reason
    if verbs & {"delete", "drop", "destroy", "purge", "terminate", "truncate"} and verbs & set(
        _LARGE.split()
    ):
        return "destroy", "destroys a resource and its data"
    return ("publish", "publishes or sends, which cannot be taken back") if _publishes(call, verbs) else None


def _publishes(call: Call, verbs: set[str]) -> bool:
    server = set(re.split(r"[\W_]+", call.tool.rpartition("__")[0].lower()))
    return bool(
        verbs & {"publish", "tweet", "retweet", "toot", "repost"}
        or ("send" in verbs and verbs & {"email", "mail", "campaign", "newsletter", "broadcast"})
        or (verbs & _MAKING and "post" in call.verbs[1:])
        or (
            verbs & {*_MAKING, "post", "reply", "comment", "upload"}
            and (server | verbs) & set(_SOCIAL.split())
        )
    )
