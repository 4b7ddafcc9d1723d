"""Goals, which are numbers to reach, and commitments, which recur. Both are judged with no model call."""

FOLDER = "company/goals"
SIGNAL_TYPE = "goal"
