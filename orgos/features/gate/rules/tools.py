"""What the name and input of an MCP tool give away."""

import re

from orgos.features.gate.calls import ToolCall
from orgos.features.gate.rules import Reasons
from orgos.features.gate.rules.databases import destructive_sql
from orgos.features.gate.rules.identity import is_founder

# Words in a tool's name.
_READING = {"get", "list", "search", "read", "describe", "explain", "validate", "preview", "draft"}
_QUERYING = {"sql", "query", "execute", "migration"}
_DESTROYING = {"delete", "drop", "destroy", "purge", "terminate", "truncate"}
_LARGE_THINGS = set(
    "repo repository database db project bucket cluster volume instance table collection account all".split()
)
_PUBLISHING = {"publish", "tweet", "retweet", "toot", "repost"}
_MAIL = {"email", "mail", "campaign", "newsletter", "broadcast"}
_MAKING = {"create", "add", "new", "share", "submit", "schedule", "send"}
_POSTING = {*_MAKING, "post", "reply", "comment", "upload"}
_SOCIAL_NETWORKS = set(
    "linkedin twitter x bluesky bsky mastodon facebook instagram reddit tiktok youtube medium substack "
    "weibo xiaohongshu".split()
)
# Keys of a tool's input.
_IDENTITY_KEYS = ("as", "role", "actor", "from")
_SQL_KEYS = ("sql", "query", "statement")


def judge_mcp_tool(call: ToolCall) -> Reasons:
    """The first built-in rule that the call meets, if it meets one."""
    if "__" not in call.tool:  # an MCP tool is named mcp__SERVER__TOOL
        return {}
    fields = call.input or {}
    words = set(call.name_words)
    if "orgos" in call.tool and any(is_founder(str(fields.get(key))) for key in _IDENTITY_KEYS):
        return {"founder": "acts as the founder"}
    # A reading word outweighs the rest, as in `get_tweet` or `draft_email`.
    if words & _READING:
        return {}
    if words & _QUERYING:
        for key in _SQL_KEYS:
            if reason := destructive_sql(str(fields.get(key))):
                return {"database": reason}
    if words & _DESTROYING and words & _LARGE_THINGS:
        return {"destroy": "destroys a resource and its data"}
    if _publishes(call):
        return {"publish": "publishes or sends, which cannot be taken back"}
    return {}


def _publishes(call: ToolCall) -> bool:
    words = set(call.name_words)
    server_words = set(re.split(r"[\W_]+", call.tool.rpartition("__")[0].lower()))
    sends_mail = "send" in words and words & _MAIL
    # As the first word, "post" is a verb, as in `post_message`.
    makes_a_post = words & _MAKING and "post" in call.name_words[1:]
    posts_to_a_network = words & _POSTING and (server_words | words) & _SOCIAL_NETWORKS
    return bool(words & _PUBLISHING or sends_mail or makes_a_post or posts_to_a_network)
