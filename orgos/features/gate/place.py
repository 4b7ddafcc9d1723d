"""Where a tool call is made, and by whom."""

import os
from typing import NamedTuple


class Place(NamedTuple):
    root: str  # the company
    cwd: str
    home: str
    role: str | None = None

    @property
    def variables(self) -> dict[str, str]:
        role = {"ORGOS_ROLE": self.role} if self.role else {}
        return {"HOME": self.home, "ORGOS_ROOT": self.root, **role}

    @property
    def project(self) -> str:
        """The repository that the agent works in, or its folder if there is none."""
        folder = self.cwd
        while not within(self.home, folder) and folder != os.path.dirname(folder):
            if os.path.exists(os.path.join(folder, ".git")):
                return folder
            folder = os.path.dirname(folder)
        return self.cwd

    def show(self, path: str) -> str:
        return os.path.relpath(path, self.cwd) if within(path, self.cwd) and path != self.cwd else path


def within(path: str, folder: str) -> bool:
    """Whether the path is the folder or lies under it."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def fixed_part(path: str) -> str:
    """The folder that a glob starts from. A plain path is returned as it is."""
    while is_glob(path):
        path = os.path.dirname(path)
    return path
