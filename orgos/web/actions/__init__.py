"""What the founder can do from a page. Each calls what the command of the same name calls, and says what it did."""

from orgos.web.actions import queue, roles, runs, signals, sync, talk, tasks, today
from orgos.web.forms import Action

# By the last part of the route, /do/NAME.
ACTIONS: dict[str, Action] = {
    **queue.ACTIONS,
    **signals.ACTIONS,
    **today.ACTIONS,
    **talk.ACTIONS,
    **roles.ACTIONS,
    **runs.ACTIONS,
    **tasks.ACTIONS,
    **sync.ACTIONS,
}
