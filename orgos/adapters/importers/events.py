"""The events of imports."""

from orgos.files.events import Event


class ImportDone(Event, name="import.done"):
    """An import has written its files and jobs."""

    origins: tuple[str, ...]
    files: int
    jobs: tuple[str, ...]


class JobTaken(Event, name="import.job_taken"):
    """orgos runs an imported job from now on."""

    job: str


class JobGivenBack(Event, name="import.job_given_back"):
    """An imported job is paused again, for its source to run."""

    job: str
