"""Telling one version of orgos's code from another, so that nothing cached outlives the code that made it.

Looking at all of the package's files would slow every command. A new install shows in any one of them. An edit in
place, as by `git pull` in a checkout, is looked for only in the folders that a cached value can come from.
"""

import os
import sys
import zlib
from functools import cache
from pathlib import Path
from types import ModuleType

_FILES_FOLDER = Path(__file__).parent
_PACKAGE = _FILES_FOLDER.parent


@cache
def install_stamp() -> int:
    """Changes with Python, with any new install of orgos, and with any module of this folder."""
    status = (_PACKAGE / "__init__.py").stat()
    return _checksum(
        sys.version, str(_PACKAGE), status.st_mtime_ns, status.st_ino, _folder_stamp(str(_FILES_FOLDER))
    )


@cache
def code_stamp(module: str) -> int:
    """Changes as `install_stamp` does, and with any module beside this one, or beside one that it imports."""
    imported = {_module_of(value) for value in vars(sys.modules[module]).values()}
    from_orgos = {name for name in imported if name.startswith(f"{_PACKAGE.name}.")}
    files = [sys.modules[name].__file__ or "" for name in (module, *from_orgos)]
    folders = {file.rpartition(os.sep)[0] for file in files}
    return _checksum(install_stamp(), *map(_folder_stamp, sorted(folders)))


def _module_of(value: object) -> str:
    """A module's own name, or the name of the module that defines a function or class."""
    return value.__name__ if isinstance(value, ModuleType) else str(getattr(value, "__module__", ""))


@cache
def _folder_stamp(folder: str) -> int:
    with os.scandir(folder) as entries:
        # An editor's lock, such as `.#a.py`, is a link that leads nowhere.
        modules = [entry for entry in entries if entry.name.endswith(".py") and entry.is_file()]
    return _checksum(*sorted((file.name, file.stat().st_mtime_ns, file.stat().st_size) for file in modules))


def _checksum(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode())
