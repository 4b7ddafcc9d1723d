"""Put the gate, and a role's boot, into the settings of a CLI that a person runs."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from orgos.adapters.agents import gateway, harness, openclaw
from orgos.files import write
from orgos.files.errors import OrgosError

# Claude Code's local file, because the hooks name this machine's paths.
FILES = {"claude": ".claude/settings.local.json", "codex": ".codex/hooks.json"}
CLIS = (*FILES, "openclaw")
NEXT = {
    "claude": "It applies from the next session.",
    "codex": "Codex skips it until you trust the folder, and both hooks in its /hooks screen.",
    "openclaw": "Restart its gateway.",
}
# A run brings its own gate and boot. A second gate would use up an approval and then hold the command.
_OUTSIDE_RUNS = '[ -n "$ORGOS_RUN" ] || '


def _gate(root: Path, role: str, *flags: str) -> str:
    argv = (*harness.ORGOS, "gate", "hook", "--root", str(root), *(("--as", role) if role else ()), *flags)
    return _OUTSIDE_RUNS + harness.failing_closed(argv)


def hooks(cli: str, root: Path, role: str) -> dict[str, Any]:
    gate = _gate(root, role, *(["--ask"] if cli == "claude" else []))
    boot = shlex.join((*harness.PYTHON, "orgos.cli.session", str(root), role))
    return {
        # With no matcher it also fires after a compaction, so the boot is never summarised away.
        "SessionStart": {"hooks": [harness.hook(_OUTSIDE_RUNS + boot)]},
        "PreToolUse": {"hooks": [harness.hook(gate) | {"onFailure": "block"}]},
    }


def set_hooks(path: Path, wanted: dict[str, Any]) -> bool:
    """Replace the hooks of an earlier install with `wanted`, and keep all else. False if nothing changed."""
    if not path.exists():
        return bool(wanted) and write.create(path, _merged("", wanted, path))
    return write.edit(path, lambda text: _merged(text, wanted, path))


def _merged(text: str, wanted: dict[str, Any], path: Path) -> str:
    try:
        before = json.loads(text.lstrip("\ufeff").rstrip() or "{}")
        events = {event: _others(groups) for event, groups in before.get("hooks", {}).items()}
    except json.JSONDecodeError as error:
        raise OrgosError(f"is not JSON ({error.msg}). Mend it first.", str(path), error.lineno) from None
    except (AttributeError, TypeError, RecursionError):
        raise OrgosError("does not have the shape of a settings file. Mend it first.", str(path)) from None
    for event, group in wanted.items():
        events.setdefault(event, []).append(group)
    after = before | {"hooks": {event: groups for event, groups in events.items() if groups}}
    if not after["hooks"]:
        del after["hooks"]
    return text if after == before else json.dumps(after, indent=2, ensure_ascii=False) + "\n"


def _others(groups: list[dict[str, Any]]) -> list[dict[str, Any]]:
    kept = []
    for group in groups:
        theirs = [it for it in group.get("hooks", ()) if not it.get("command", "").startswith(_OUTSIDE_RUNS)]
        kept += [group | {"hooks": theirs}] if theirs else []
    return kept


def set_plugin(program: Sequence[str], root: Path, role: str, *, remove: bool) -> None:
    """Link the plugin into OpenClaw's own settings, for its gateway's agents."""
    paths = [path for path in gateway.plugin_paths(program) if not path.endswith(openclaw.PLUGIN_TAIL)]
    if remove:
        settings: dict[str, Any] = {"entries": {"orgos-gate": None}}
    else:
        settings = openclaw.plugin_settings([("sh", "-c", _gate(root, role))], {})
        paths.append(str(openclaw.PLUGIN))
    gateway.configure(program, {"plugins": settings | {"load": {"paths": paths}}})
