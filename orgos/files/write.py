"""The one write path: atomic, synced to disk, and never over something unseen."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from orgos.files import paths
from orgos.files.errors import OrgosError

_EDIT_ATTEMPTS = 5
_NAME_BYTES = 6  # random ones, in a temporary file's name
_never_created: list[Path] = []  # the folders of the `never_creating` blocks that are open


def create(path: Path, text: str) -> bool:
    """Write a new file. False, with nothing changed, if the name is taken."""
    with _staged(path, text) as staged:
        try:
            os.link(staged, path)  # unlike a rename, it fails where the name is taken
        except FileExistsError:
            return False
    return True


def replace(path: Path, text: str) -> None:
    """Overwrite a file that only orgos writes."""
    with _staged(path, text) as staged:
        staged.replace(path)


def replace_unsynced(path: Path, text: str) -> None:
    """As `replace`, without waiting for the disk, for a file that may be stale or empty after a power cut."""
    staged = _staging_name(path)
    with failing("write", path):
        make_folder(path.parent)
        try:
            staged.write_bytes(text.encode(errors="replace"))
            staged.replace(path)
        finally:
            staged.unlink(missing_ok=True)


def replace_bytes(path: Path, content: bytes, mode: int) -> None:
    """Overwrite any file, even a person's. The caller must first have kept a copy of what it holds."""
    with _staged(path, content) as staged:
        staged.chmod(mode)
        staged.replace(path)


def replace_with_link(path: Path, target: str) -> None:
    """As `replace_bytes`, with a symbolic link."""
    with _staged(path, b"") as staged:
        staged.unlink()
        staged.symlink_to(target)
        staged.replace(path)


def remove_leftovers(folder: Path) -> None:
    """Remove the temporary files of writes that were killed. Call it under the lock."""
    with suppress(OSError):
        for staged in folder.glob(".orgos-*.tmp"):
            staged.unlink()


def edit(path: Path, change: Callable[[str], str]) -> bool:
    """Apply `change` to a person's file, again if they save meanwhile. False if nothing changed.

    `change` gets the text exactly as stored, with its byte-order mark and line endings.
    """
    path = paths.resolve(path)  # so that a link stays a link
    for _ in range(_EDIT_ATTEMPTS):
        with failing("edit", path):
            before = path.read_bytes()
        try:
            after = change(before.decode())
        except UnicodeDecodeError:
            raise OrgosError("is not UTF-8 text. Save it again as UTF-8.", str(path)) from None
        if after.encode(errors="replace") == before:
            return False
        with _staged(path, after) as staged:
            staged.chmod(path.stat().st_mode)
            if path.read_bytes() == before:
                staged.replace(path)
                return True
    raise OrgosError("keeps changing while orgos edits it. Try again.", str(path))


def append(path: Path, lines: str) -> None:
    """Add whole lines, first ending a last line that was left torn."""
    with failing("write", path):
        make_folder(path.parent)
        with path.open("a+b", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            torn = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
            whole = f"\n{lines}" if torn else lines
            data = memoryview(whole.encode(errors="replace"))
            try:
                while data:
                    data = data[file.write(data) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(size)  # a full disk leaves no half of a line behind
                raise
        if not size:
            _sync_folder(path.parent)


def move(source: Path, target: Path) -> bool:
    """Rename a file. False, with nothing changed, if the new name is taken. Call it under the lock."""
    with failing("move", source):
        make_folder(target.parent)
        if os.path.lexists(target):
            return False
        source.rename(target)
        _sync_folder(target.parent)
        _sync_folder(source.parent)
    return True


def make_folder(folder: Path) -> None:
    """Make it and the folders above it. Raises OSError where that would bring back a `never_creating` root."""
    for root in list(_never_created):
        if folder.is_relative_to(root):
            root.stat()  # raises where it has gone
    folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def never_creating(root: Path) -> Iterator[None]:
    """For a process that lives long: should `root` be moved, writes below it fail, and do not make it anew."""
    _never_created.append(root)
    try:
        yield
    finally:
        _never_created.remove(root)


@contextmanager
def failing(verb: str, path: Path) -> Iterator[None]:
    """Turn the system's refusal, such as a full disk, into a user error."""
    try:
        yield
    except OSError as error:
        raise OrgosError(
            f"cannot {verb} {path}: {error.strerror}. Mend that and run the command again."
        ) from None


@contextmanager
def _staged(path: Path, text: str | bytes) -> Iterator[Path]:
    """A temporary file beside `path`, with the text safely on disk, for the caller to put in its place."""
    staged = _staging_name(path)
    with failing("write", path):
        make_folder(path.parent)
        try:
            with staged.open("xb") as file:
                file.write(text if isinstance(text, bytes) else text.encode(errors="replace"))
                file.flush()
                os.fsync(file.fileno())
            yield staged
        finally:
            with suppress(FileNotFoundError):
                staged.unlink()
        _sync_folder(path.parent)


def _staging_name(path: Path) -> Path:
    return path.with_name(f".orgos-{os.urandom(_NAME_BYTES).hex()}.tmp")


def _sync_folder(folder: Path) -> None:
    """A new name survives a power cut only once its folder is synced."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
