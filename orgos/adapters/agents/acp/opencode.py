"""What OpenCode needs beyond the protocol: a plugin that makes it ask, and its own count of tokens."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from orgos.adapters.agents.harness import Reading, Tokens
from orgos.adapters.agents.limits import Limits
from orgos.files.errors import OrgosError

# It opens the error of a call that OpenCode's own rules deny.
DENIED = "The user has specified a rule which prevents you"
_PLUGIN = Path(__file__).with_name("opencode_plugin.js")
_SETTINGS_VARIABLE = "OPENCODE_CONFIG_CONTENT"
_SESSION_PREFIX = "ses_"
_USAGE = """
    SELECT tokens_input, tokens_cache_read, tokens_cache_write, tokens_output + tokens_reasoning, cost
    FROM session WHERE id = ?
"""


def without_subagents(limits: Limits) -> Limits:
    """OpenCode does not pass on what a subagent asks, which then waits until the run's timeout."""
    return limits._replace(denied=(*limits.denied, "Task"))


def environment(limits: Limits, mark: Path) -> dict[str, str]:
    """This process's own, with the plugin added. Left alone, OpenCode runs most tools without asking."""
    our_names = {"bash": "Bash", "edit": "edit_file", "task": "Task"}
    denied = [tool for tool, name in our_names.items() if not limits.permits(name)]  # OpenCode hides these
    return {
        **os.environ,
        _SETTINGS_VARIABLE: _settings_with_plugin(),
        "ORGOS_OPENCODE": json.dumps({"denied": denied, "mark": str(mark)}),
    }


def require_plugin(mark: Path) -> None:
    """The plugin writes `mark` when it loads. It is removed here, so that a run's next turn must leave its own."""
    try:
        mark.unlink()
    except FileNotFoundError:
        raise OrgosError(
            "OpenCode did not load orgos's plugin, without which its tools would pass no gate. "
            "Start it without --pure and OPENCODE_PURE."
        ) from None


def _settings_with_plugin() -> str:
    """The user may have settings in that variable already, with comments."""
    import json5

    try:
        settings = json5.loads(os.environ.get(_SETTINGS_VARIABLE) or "{}")
    except ValueError:
        settings = None
    if not isinstance(settings, dict):
        raise OrgosError(f"{_SETTINGS_VARIABLE} holds no JSON object. Mend it, or unset it.")
    settings["plugin"] = [*settings.get("plugin", ()), _PLUGIN.as_uri()]
    return json.dumps(settings)


def with_whole_usage(reading: Reading) -> Reading:
    """Over the protocol OpenCode reports only a turn's last model call, and nothing if it is stopped.

    The reading of any other agent comes back as it is.
    """
    if not (reading.session or "").startswith(_SESSION_PREFIX):
        return reading
    data_home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share").absolute()
    database = data_home / "opencode/opencode.db"
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
            row = connection.execute(_USAGE, (reading.session,)).fetchone()
    except sqlite3.Error:
        row = None
    if row is None:
        warning = "OpenCode's database could not be read, so only its last model call's tokens were counted"
        return reading._replace(warnings=(*reading.warnings, warning))
    *counts, cost = row
    tokens = Tokens(*counts) if any(counts) else None
    return reading._replace(tokens=tokens, cost_usd=cost or None, cumulative=True, cumulative_cost=False)
