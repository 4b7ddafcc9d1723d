"""What OpenCode needs beyond the protocol: settings that make it ask, and its own count of tokens."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from orgos.adapters.agents.harness import Reading, Tokens
from orgos.adapters.agents.limits import Limits

_SESSION_PREFIX = "ses_"
_USAGE = """
    SELECT tokens_input, tokens_cache_read, tokens_cache_write, tokens_output + tokens_reasoning, cost
    FROM session WHERE id = ?
"""


def without_subagents(limits: Limits) -> Limits:
    """OpenCode does not pass on what a subagent asks, which then waits until the run's timeout."""
    return limits._replace(denied=(*limits.denied, "Task"))


def variables(limits: Limits) -> dict[str, str]:
    """Left alone, OpenCode runs most tools without asking. Of its rules, the last that matches stands."""
    permission = {
        "*": "ask",
        # Named as well, to take the place of the same keys in the user's own settings. `deny` hides the tool.
        "bash": "ask" if limits.permits("Bash") else "deny",
        "edit": "ask" if limits.permits("edit_file") else "deny",
        "task": "deny",
        "external_directory": "allow",  # the tool that goes there asks for itself
    }
    return {"OPENCODE_PERMISSION": json.dumps(permission)}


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
