"""Where a tool call is made and by whom, and how paths there are compared."""

import os
from typing import NamedTuple


class CallSite(NamedTuple):
    root: str  # the company
    cwd: str
    home: str
    role: str | None = None

    @property
    def variables(self) -> dict[str, str]:
        """The variables whose values the gate knows."""
        variables = {"HOME": self.home, "ORGOS_ROOT": self.root}
        if self.role:
            variables["ORGOS_ROLE"] = self.role
        return variables

    @property
    def project(self) -> str:
        """The repository that the agent works in, or its folder if there is none."""
        folder = self.cwd
        # The search stops short of the home folder, which may be a repository of dotfiles.
        while not within(self.home, folder) and folder != os.path.dirname(folder):
            if os.path.exists(os.path.join(folder, ".git")):
                return folder
            folder = os.path.dirname(folder)
        return self.cwd

    def is_in_project(self, path: str) -> bool:
        """An agent that works in the home folder, or above it, has no project."""
        project = self.project
        return within(path, project) and not within(self.home, project)

    def shorten(self, path: str) -> str:
        """The path for a message: relative, if it lies under the agent's folder."""
        if within(path, self.cwd) and path != self.cwd:
            return os.path.relpath(path, self.cwd)
        return path


def within(path: str, folder: str) -> bool:
    """Whether the path is the folder or lies under it."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def glob_base(path: str) -> str:
    """The folder that a glob starts from. A plain path is returned as it is."""
    while is_glob(path):
        path = os.path.dirname(path)
    return path
