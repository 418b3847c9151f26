"""Atomic writing: a reader sees the old file or the new one, never a part."""

import errno
import os
import re
import shutil
import stat
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from rasor._errors import RasorError

_LOCK = ".writer.lock"
_SECONDS_TO_TAKE_THE_LOCK = 60
_OWN_STREAM = re.compile(r"/dev/std(out|err)|/(dev|proc/self)/fd/\d+")
_RUST_ERROR = re.compile(r"\(os error (\d+)\)")  # how safetensors and tokenizers report an OSError
_WINDOWS_IN_USE = (5, 32)  # ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION
_CURES = {
    errno.ENOSPC: "free some space, or write to another disk",
    errno.EDQUOT: "free some space, or write to another disk",
    errno.EFBIG: "raise the limit on a file's size, or write to another disk",
    errno.ENAMETOOLONG: "choose a shorter name",
    errno.EPIPE: "the program that was reading it stopped early",
}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty scratch file that takes the place of `path` if the block succeeds.

    A file that was there keeps its permissions, and a link still leads to it. A device or pipe is sent the content.
    The scratch file has a private folder, so a library's own temporary files beside it are hidden and cleared too.
    """
    with ExitStack() as stack:
        try:
            is_stream = _is_stream(path)
            target = Path(tempfile.gettempdir(), "rasor") if is_stream else Path(os.path.realpath(path))
            clear_partials(target)
            scratch = stack.enter_context(_scratch_folder(target)) / target.name
            scratch.touch()
            usual_mode = stat.S_IMODE(scratch.stat().st_mode)
        except OSError as error:
            raise _cannot_write(path, error) from error
        try:
            yield scratch
        except Exception as error:
            if failure := _failure_to_write(error, scratch.parent):
                raise _cannot_write(path, failure) from error
            raise
        try:
            if is_stream:
                with scratch.open("rb") as content, path.open("ab") as stream:
                    shutil.copyfileobj(content, stream)
            else:
                _put_in_place(scratch, target, usual_mode)
        except OSError as error:
            raise _cannot_write(path, error) from error


def state_of(path: Path) -> tuple[int, int] | None:
    """It changes when the file does."""
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return None


def clear_partials(path: Path) -> None:
    """Remove what killed writers of `path` left beside it. A live writer holds its folder's lock."""
    pattern = re.compile(rf"{re.escape(_prefix(path))}[0-9a-f]{{8}}\.partial")
    with suppress(OSError):
        for partial in [entry for entry in path.parent.iterdir() if pattern.fullmatch(entry.name)]:
            with suppress(OSError, NotImplementedError):  # in use, somebody else's, or on a disk with no locks
                if partial.is_symlink() or not partial.is_dir():
                    partial.unlink()  # version 0.1.0 wrote a bare file
                elif not _is_being_set_up(partial):
                    _take_lock(partial).close()
                    shutil.rmtree(partial)


def _is_stream(path: Path) -> bool:
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return False
    if stat.S_ISDIR(mode) or stat.S_ISBLK(mode):
        raise RasorError(f"cannot write {path}: it is a {'folder' if stat.S_ISDIR(mode) else 'disk'}; name a file")
    return not stat.S_ISREG(mode) or bool(_OWN_STREAM.fullmatch(str(path)))


def _prefix(path: Path) -> str:
    """Short enough to leave a partial's name within the usual limit of 255 bytes."""
    return f".{path.name if len(os.fsencode(path.name)) <= 237 else path.name[:50]}."


@contextmanager
def _scratch_folder(target: Path) -> Iterator[Path]:
    folder = target.with_name(f"{_prefix(target)}{uuid.uuid4().hex[:8]}.partial")
    folder.mkdir(0o777 if os.name == "nt" else 0o700)  # on Windows a file would carry a private folder's rights away
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        with suppress(OSError, NotImplementedError):  # a disk with no locks can still be written to
            stack.enter_context(_take_lock(folder))
        yield folder


def _take_lock(folder: Path) -> ExitStack:
    """Raises an OSError if another writer has it."""
    import filelock  # slow to import, and answering a question writes nothing

    held = ExitStack()
    held.enter_context(filelock.FileLock(folder / _LOCK, blocking=False))
    return held


def _is_being_set_up(folder: Path) -> bool:
    """A writer makes the folder, takes the lock, and only then makes its scratch file."""
    is_bare = all(entry.name == _LOCK for entry in folder.iterdir())
    return is_bare and time.time() - folder.stat().st_mtime < _SECONDS_TO_TAKE_THE_LOCK


def _put_in_place(scratch: Path, target: Path, usual_mode: int) -> None:
    with scratch.open("rb+") as written:
        os.fsync(written.fileno())
    with suppress(OSError):  # some disks have no permissions
        if target.exists():
            _copy_permissions(target, scratch)
        else:
            scratch.chmod(usual_mode)
    scratch.replace(target)


def _copy_permissions(old: Path, new: Path) -> None:
    was = old.stat()
    with suppress(OSError):
        shutil.copystat(old, new)  # for the access control list
        os.utime(new)
    if hasattr(os, "chown"):
        for owner, group in ((-1, was.st_gid), (was.st_uid, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(new, owner, group)
    mode = stat.S_IMODE(was.st_mode)
    if new.stat().st_gid != was.st_gid:  # another group gets no more than everyone had
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    new.chmod(mode)


def _failure_to_write(error: Exception, folder: Path) -> OSError | None:
    """None if the error is about something else that the block did, such as reading its input."""
    if isinstance(error, RasorError | ConnectionError):
        return None
    if isinstance(error, OSError):
        names = [str(name) for name in (error.filename, error.filename2) if name]
        return error if error.errno and (not names or any(folder.name in name for name in names)) else None
    code = _RUST_ERROR.search(str(error))
    return OSError(int(code[1]), os.strerror(int(code[1]))) if code else None


def _cannot_write(path: Path, error: OSError) -> RasorError:
    if getattr(error, "winerror", None) in _WINDOWS_IN_USE and error.filename2:
        return RasorError(f"cannot replace {path}: it is open in another program, or read-only; close it and try again")
    cure = _CURES.get(error.errno or 0, "name a file in a writable folder")
    return RasorError(f"cannot write {path}: {error.strerror}; {cure}")
