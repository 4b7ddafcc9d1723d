"""What an undo journals of itself. Its changes to signals, tasks and decisions are their own events."""

from orgos.files.events import ActorId, Event


class RunUndone(Event, name="run.undone"):
    """The founder took back these parts of a run. A later undo of the same run may take back more."""

    run: str
    role: ActorId | None = None
    note: str | None = None
    files: tuple[str, ...] = ()
    spared: tuple[str, ...] = ()  # files that the founder said to keep, and a later undo leaves unless named
    reopened: tuple[str, ...] = ()  # signals, as are the withdrawn
    withdrawn: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    decisions: tuple[str, ...] = ()
