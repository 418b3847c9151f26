"""Atomic writing: a reader sees the old file or the new one, never a part."""

import errno
import hashlib
import os
import re
import shutil
import stat
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from rasor._errors import RasorError

_OWN_STREAM = re.compile(r"/dev/std(out|err)|/(dev|proc/self)/fd/\d+")
_WINDOWS_IN_USE = (5, 32)  # ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION
_CURES = {
    errno.ENOSPC: "free some space, or write to another disk",
    errno.EDQUOT: "free some space, or write to another disk",
    errno.EFBIG: "raise the limit on a file's size, or write to another disk",
    errno.EIO: "check that the disk works and has room",
    errno.ENAMETOOLONG: "choose a shorter name",
    errno.EPIPE: "the program that was reading it stopped early",
}


def cache_folder() -> Path:
    if folder := os.environ.get("RASOR_CACHE"):
        return Path(folder)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rasor"


def state_of(path: Path) -> tuple[int, int, int] | None:
    """It changes when the file does, and needs no reading. A program can set the second time back, but not the last."""
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


def digest_of(path: Path) -> str | None:
    """It changes when the file's content does. None for what cannot be read, and for a pipe, which it would empty."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    return None


@contextmanager
def replacing(path: Path, sources: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield an empty scratch file that takes the place of `path` if the block succeeds.

    A file that was there keeps its permissions, except that nobody may read it who may not read all of `sources`.
    A link still leads to it. A device or pipe is sent the content.
    The scratch file has a private folder, so a library's own temporary files beside it are hidden and cleared too.
    """
    to_stream = is_stream(path)
    target = Path(tempfile.gettempdir(), "rasor") if to_stream else Path(os.path.realpath(path))
    with writing_to(path), _scratch_file(target) as scratch:
        usual_mode = stat.S_IMODE(scratch.stat().st_mode)
        yield scratch
        if to_stream:
            with scratch.open("rb") as content, path.open("ab") as stream:
                shutil.copyfileobj(content, stream)
            return
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        with suppress(OSError):  # some disks have no permissions
            mode = _take_over(target, scratch) if target.exists() else usual_mode
            scratch.chmod(mode & _shared_by(sources, target.parent, scratch.stat().st_gid))
        scratch.replace(target)


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """A failure to write becomes one line that names `path`. One that is about another file passes."""
    try:
        yield
    except OSError as error:
        is_about_another = error.filename and str(error.filename) != str(path) and ".partial" not in str(error.filename)
        is_of_network = isinstance(error, ConnectionError) and error.errno != errno.EPIPE
        if not error.errno or is_about_another or is_of_network:
            raise
        if getattr(error, "winerror", None) in _WINDOWS_IN_USE and error.filename2:
            raise RasorError(f"cannot replace {path}: it is open in another program, or read-only; close it") from error
        raise _cannot_write(path, error.errno) from error
    except Exception as error:
        if not isinstance(error, RasorError) and (code := _system_error_in(str(error))):
            raise _cannot_write(path, code) from error
        raise


def describe_os_error(error: OSError) -> str:
    """One that no writer has claimed. A full disk with no file's name is that of a temporary file, or of the output."""
    if error.errno not in _CURES:
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    return str(_cannot_write(error.filename or f"the output, or a file in {tempfile.gettempdir()}", error.errno))


def is_stream(path: Path) -> bool:
    """Refuses what is neither that nor a place for a file."""
    with writing_to(path), suppress(FileNotFoundError):
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode) or stat.S_ISBLK(mode):
            raise RasorError(f"cannot write {path}: it is a {'folder' if stat.S_ISDIR(mode) else 'disk'}; name a file")
        return not stat.S_ISREG(mode) or bool(_OWN_STREAM.fullmatch(str(path)))
    return False


def clear_partials(path: Path) -> None:
    """Remove what killed writers of `path` left. A live writer locks its folder before it makes its scratch file."""
    pattern = re.compile(rf"\.{re.escape(_stem(path))}\.[0-9a-f]{{8}}\.partial")
    with suppress(OSError):
        for partial in [entry for entry in path.parent.iterdir() if pattern.fullmatch(entry.name)]:
            with suppress(OSError, NotImplementedError):  # in use, somebody else's, or on a disk with no locks
                if (partial / path.name).exists():
                    with _lock(partial):
                        pass
                    shutil.rmtree(partial)


def _stem(path: Path) -> str:
    """Short enough to leave a partial's name within the usual limit of 255 bytes."""
    return path.name if len(os.fsencode(path.name)) <= 237 else path.name[:50]


@contextmanager
def _scratch_file(target: Path) -> Iterator[Path]:
    clear_partials(target)
    folder = target.with_name(f".{_stem(target)}.{uuid.uuid4().hex[:8]}.partial")
    folder.mkdir(0o777 if os.name == "nt" else 0o700)  # on Windows a file would carry a private folder's rights away
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        with suppress(OSError, NotImplementedError):  # a disk with no locks can still be written to
            stack.enter_context(_lock(folder))
        (folder / target.name).touch()
        yield folder / target.name


def _lock(folder: Path) -> AbstractContextManager[object]:
    import filelock  # slow to import, and answering a question writes nothing

    return filelock.FileLock(folder / ".writer.lock", blocking=False)


def _take_over(old: Path, new: Path) -> int:
    """Give the new file the old one's owner, group and access control list. Returns the mode that it should have."""
    was = old.stat()
    with suppress(OSError):
        shutil.copystat(old, new)
        os.utime(new)
    for owner, group in ((-1, was.st_gid), (was.st_uid, -1)):
        with suppress(OSError, AttributeError):  # only root may give a file away, and Windows has no chown
            os.chown(new, owner, group)
    mode = stat.S_IMODE(was.st_mode)
    if new.stat().st_gid != was.st_gid:  # another group gets no more than everyone had
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    return mode


def close_like(folder: Path, sources: Iterable[Path]) -> None:
    """Nobody may enter the folder who may not read all of `sources`."""
    with suppress(OSError):  # some disks have no permissions
        status = folder.stat()
        folder.chmod(stat.S_IMODE(status.st_mode) & _shared_by(sources, folder.resolve().parent, status.st_gid))


def _shared_by(sources: Iterable[Path], folder: Path, group: int) -> int:
    """The permissions that a file in this folder and group may have, if it is to show nobody more than its sources."""
    files = {Path(os.path.realpath(source)) for source in sources}
    gates = {parent for file in files for parent in file.parents} - {folder, *folder.parents}
    allowed = 0o7777
    for path in files | gates:
        with suppress(OSError):
            status = path.stat()
            needed = stat.S_IXOTH if path in gates else stat.S_IROTH
            if not status.st_mode & needed:
                allowed &= ~stat.S_IRWXO
            if not status.st_mode & (needed << 3 if status.st_gid == group else needed):
                allowed &= ~stat.S_IRWXG
    return allowed


def _system_error_in(message: str) -> int | None:
    """As Rust's libraries, lxml and SQLite word it."""
    if found := re.search(r"\(os error (\d+)\)", message):
        return int(found[1])
    if found := re.fullmatch(r"IO_(E[A-Z]+)", message):
        return getattr(errno, found[1], None)
    return {"database or disk is full": errno.ENOSPC, "disk I/O error": errno.EIO}.get(message)


def _cannot_write(path: Path | str, code: int) -> RasorError:
    cure = _CURES.get(code, "name a file in a writable folder")
    return RasorError(f"cannot write {path}: {os.strerror(code)}; {cure}")
