"""What a role's tool limits and its worktree change in its boot."""

from orgos.adapters.agents import harness, options
from orgos.adapters.agents.kinds import runner_kind
from orgos.adapters.agents.limits import Limits, is_partial, tool_of
from orgos.adapters.agents.options import RoleKeys
from orgos.core.boot.parts import Tip
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot


def choose_tips(snap: Snapshot, role: Role, tips: list[Tip]) -> list[Tip]:
    """A role that cannot type an orgos command is taught the MCP tools that it may call instead."""
    limits = options.limits(_keys_of(snap, role), servers=["orgos"])
    if _can_type_commands(limits, runner_kind(snap, role)):
        return tips
    if not harness.has_mcp_extra():
        return []
    return [
        tip._replace(as_tool=True) for tip in tips if tip.tool and limits.permits(f"mcp__orgos__{tip.tool}")
    ]


def has_worktree(snap: Snapshot, role: Role) -> bool:
    return _keys_of(snap, role).isolation == "worktree"


def _keys_of(snap: Snapshot, role: Role) -> RoleKeys:
    return snap.role_keys(RoleKeys)[role.id].record or RoleKeys()


def _can_type_commands(limits: Limits, kind: str | None) -> bool:
    if kind == "command":  # which cannot be restricted
        return True
    if kind != "claude":
        return limits.rounded_down().permits("Bash")
    # Claude Code applies a partial rule itself, so only one such as `Bash(orgos *)` bears on these commands.
    allowed = None if limits.allowed is None else _whole_tools_for_orgos(limits.allowed)
    return Limits(allowed=allowed, denied=_whole_tools_for_orgos(limits.denied)).permits("Bash")


def _whole_tools_for_orgos(rules: tuple[str, ...]) -> tuple[str, ...]:
    """The tools that the rules name, where a partial rule counts only if it covers every orgos command."""
    every_command = ("(*)", "(orgos *)", "(orgos:*)", "(orgos*)")
    return tuple(tool_of(rule) for rule in rules if not is_partial(rule) or rule.endswith(every_command))
