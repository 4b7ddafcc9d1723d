"""Finding orgos's own modules directly, which takes a twentieth off a command's time.

Python's own finder lists each folder and tries five kinds of file in it. A command imports some 150 small modules
from 30 folders, and each is a `.py` file just where its name says.
"""

import os
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType


class OwnModules:
    """For `sys.meta_path`. What it does not find, as in a zipped install, is left to the finders after it."""

    def find_spec(
        self, name: str, folders: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not folders or not name.startswith("orgos."):
            return None
        stem = os.sep.join((folders[0], name.rpartition(".")[2]))  # noqa: PTH118 - a Path costs what is saved
        for file, subfolders in ((f"{stem}.py", None), (f"{stem}/__init__.py", [stem])):
            if os.access(file, os.R_OK):
                spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
                spec.submodule_search_locations = subfolders
                spec.has_location = True
                return spec
        return None
