"""One line of `orgos doctor`."""

from typing import Literal, NamedTuple

# An error stops work that the company is set up to do. A warning is about something that is not set up.
Status = Literal["ok", "warning", "error"]


class Finding(NamedTuple):
    name: str  # its subject, and then which one if there are several: "runner default"
    status: Status
    message: str

    @property
    def subject(self) -> str:
        return self.name.split()[0]
