"""Put the gate, and a role's boot, into the settings of a CLI that a person runs."""

import json
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from orgos.adapters.agents import hooks, openclaw, openclaw_gateway
from orgos.adapters.agents.hooks import Hook, HookGroup
from orgos.files import write
from orgos.files.errors import OrgosError

# Claude Code's local file, because the hooks name this machine's paths.
FILES = {"claude": ".claude/settings.local.json", "codex": ".codex/hooks.json"}
CLIS = (*FILES, "openclaw")
NEXT_STEPS = {
    "claude": "It applies from the next session.",
    "codex": "Codex skips it until you trust the folder, and both hooks in its /hooks screen.",
    "openclaw": "Restart its gateway.",
}
# A run brings its own gate and boot. A second gate would use up an approval and then hold the command.
# This opening also tells orgos's hooks from the person's own, so it must stay as it is.
_OUTSIDE_RUNS = '[ -n "$ORGOS_RUN" ] || '


def session_hooks(cli: str, root: Path, role: str) -> dict[str, HookGroup]:
    """By the CLI's event."""
    gate = _gate_command(root, role, can_ask=cli == "claude")
    boot = shlex.join((*hooks.PYTHON, "orgos.cli.session", str(root), role))
    return {
        # With no matcher it also fires after a compaction, so the boot is never summarised away.
        "SessionStart": HookGroup(hooks=[hooks.hook(_OUTSIDE_RUNS + boot)]),
        "PreToolUse": HookGroup(hooks=[hooks.blocking_hook(gate)]),
    }


def set_hooks(path: Path, wanted: Mapping[str, HookGroup]) -> None:
    """Replace the hooks of an earlier install with `wanted`, and keep all else."""
    if path.exists():
        write.edit(path, lambda text: _with_hooks(text, wanted, path))
    elif wanted:
        write.create(path, _with_hooks("", wanted, path))


def set_plugin(program: Sequence[str], root: Path, role: str, *, remove: bool) -> None:
    """Link the plugin into OpenClaw's own settings, for its gateway's agents."""
    listed = openclaw_gateway.plugin_paths(program)
    paths = [path for path in listed if not path.endswith(openclaw.PLUGIN_TAIL)]  # less our own
    entry = None
    if not remove:
        entry = openclaw.plugin_entry([("sh", "-c", _gate_command(root, role, can_ask=False))], {})
        paths.append(str(openclaw.PLUGIN))
    openclaw_gateway.configure(
        program, {"plugins": {"load": {"paths": paths}, "entries": {openclaw.PLUGIN_ID: entry}}}
    )


def _gate_command(root: Path, role: str, *, can_ask: bool) -> str:
    argv = [*hooks.ORGOS, "gate", "hook", "--root", str(root)]
    if role:
        argv += ["--as", role]
    if can_ask:
        argv += ["--ask"]
    return _OUTSIDE_RUNS + hooks.failing_closed(tuple(argv))


def _with_hooks(text: str, wanted: Mapping[str, HookGroup], path: Path) -> str:
    try:
        before = json.loads(text.lstrip("\ufeff").rstrip() or "{}")
        events = {event: _without_our_hooks(groups) for event, groups in before.get("hooks", {}).items()}
    except json.JSONDecodeError as error:
        raise OrgosError(f"is not JSON ({error.msg}). Mend it first.", str(path), error.lineno) from None
    except (AttributeError, TypeError, RecursionError):
        raise OrgosError("does not have the shape of a settings file. Mend it first.", str(path)) from None
    for event, group in wanted.items():
        events.setdefault(event, []).append(group)
    after = before | {"hooks": {event: groups for event, groups in events.items() if groups}}
    if not after["hooks"]:
        del after["hooks"]
    if after == before:
        return text  # with its own layout
    return json.dumps(after, indent=2, ensure_ascii=False) + "\n"


def _without_our_hooks(groups: list[HookGroup]) -> list[HookGroup]:
    """A group keeps its other keys, such as its matcher."""
    kept: list[HookGroup] = []
    for group in groups:
        if theirs := [hook for hook in group.get("hooks", ()) if not _is_ours(hook)]:
            kept.append({**group, "hooks": theirs})
    return kept


def _is_ours(hook: Hook) -> bool:
    return hook.get("command", "").startswith(_OUTSIDE_RUNS)
