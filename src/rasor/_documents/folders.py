"""The files under a user's paths, read so that a bad one does not stop the rest."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from rasor._documents.file import warn
from rasor._documents.formats import KINDS
from rasor._errors import RasorError

Result = TypeVar("Result")

INDEX_FILE = "rasor-index.sqlite"
_NOT_DOCUMENTS = (".", "~$", "__MACOSX", INDEX_FILE)  # hidden names, and what Word, macOS and rasor leave around


def find_files(paths: Iterable[Path], without: Iterable[Path] = ()) -> list[Path]:
    """Each file once, in the order given, and by name within a folder."""
    found: dict[str, Path] = {}
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
            raise RasorError(f"there is no file or folder {path}; check the path, and put a question in quotes")
        for file in _walk(path, set()) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), file)
    for path in without:
        found.pop(os.path.realpath(path), None)
    return list(found.values())


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in seen:  # links may form a loop
        return
    seen.add(real)
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        warn(f"skipped: cannot list {folder}: {error.strerror}")
        return
    for entry in entries:
        if entry.name.startswith(_NOT_DOCUMENTS):
            continue
        if os.path.isdir(entry):  # noqa: PTH112 (these never raise)
            yield from _walk(entry, seen)
        elif os.path.isfile(entry):  # noqa: PTH113
            yield entry
        else:
            warn(f"skipped: {entry} is a broken link, or not a regular file")


def read_each(files: Sequence[Path], read: Callable[[Path], Result], none_is_fine: bool = False) -> Iterator[Result]:
    """A file that cannot be read is named in a warning. If none can, that is an error."""
    from rasor._progress import track

    succeeded = False
    for file in track(files, "files", len(files)):
        try:
            result = read(file)
        except RasorError as error:
            if len(files) == 1 and not none_is_fine:
                raise
            warn(f"skipped: {error}")
        else:
            succeeded = True
            yield result
    if not succeeded and not none_is_fine:
        raise RasorError(f"there is no document to read; give {KINDS}")
