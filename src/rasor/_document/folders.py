"""The files under a user's paths, read so that a bad one does not stop the rest."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from rasor._errors import RasorError, warn_user
from rasor._formats.formats import KINDS
from rasor._outputs import is_output, is_unedited_output

Result = TypeVar("Result")

INDEX_FILE = "rasor-index.sqlite"
# Hidden names, and what Windows, macOS, Office, file servers and rasor leave around.
_NOT_A_DOCUMENT = re.compile(
    r"\..*|~\$.*|~.*\.tmp|desktop\.ini|(eh)?thumbs\.db|\$recycle\.bin|system volume information|.*:zone\.identifier"
    rf"|__macosx|icon\r|@eadir|#recycle|lost\+found|{re.escape(INDEX_FILE)}.*",
    re.IGNORECASE | re.DOTALL,
)


class Skipped(NamedTuple):
    path: Path
    reason: str
    is_twin: bool = False  # it is read under another name, so nothing is lost


def find_files(paths: Iterable[Path], without: Iterable[Path] = (), stay_inside: bool = False) -> list[Path | Skipped]:
    """Each file once, in the order given, and by name within a folder. `stay_inside` follows no link out of them."""
    paths = list(paths)
    bounds = {Path(os.path.realpath(path)) for path in paths} if stay_inside else None
    given = {os.path.realpath(path) for path in paths}
    first_names: dict[str, Path] = {}
    left_out = {os.path.realpath(path) for path in without}

    def walk(path: Path, is_given: bool) -> Iterator[Path | Skipped]:
        if (real := os.path.realpath(path)) in left_out:
            return
        if bounds and bounds.isdisjoint([Path(real), *Path(real).parents]):
            yield Skipped(path, f"{path} is a link that leads out of the folders that may be read")
        elif not (is_given or os.path.isdir(path) or os.path.isfile(path)):  # noqa: PTH112, PTH113 (these never raise)
            yield Skipped(path, f"{path} is a broken link, or not a regular file")
        elif (first := first_names.setdefault(real, path)) is not path:  # links may also form a loop
            if absolute(first) != absolute(path):
                yield Skipped(path, f"{path} is the same as {first}", is_twin=True)
        elif path.is_dir():
            try:
                entries = sorted(entry for entry in path.iterdir() if not _NOT_A_DOCUMENT.fullmatch(entry.name))
            except OSError as error:
                yield Skipped(path, f"cannot list {path}: {error.strerror}")
            else:
                yield from (found for entry in entries for found in walk(entry, False))
        elif real in given or not is_output(path):
            yield path
        elif not is_unedited_output(path):  # another file may have taken its name
            warn_user(f"left out {path}, which began as an output of rasor; to have it read, name or rename it")

    found: list[Path | Skipped] = []
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
            raise RasorError(f"there is no file or folder {path}; check the path, and put a question in quotes")
        found += walk(Path(path), True)
    return found


def absolute(path: Path) -> str:
    return os.path.abspath(path)  # noqa: PTH100 (links keep their names)


def read_each(
    files: Sequence[Path | Skipped], read: Callable[[Path], Result], none_is_fine: bool = False
) -> Iterator[Result | Skipped]:
    """A file that cannot be read is named in a warning. If none can, that is an error."""
    from rasor._progress import track

    succeeded = False
    for file in track(files, "files", len(files)):
        try:
            result = file if isinstance(file, Skipped) else read(file)
        except RasorError as error:
            if len(files) == 1 and not none_is_fine:
                raise
            assert isinstance(file, Path)
            result = Skipped(file, str(error))
        if not isinstance(result, Skipped):
            succeeded = True
        elif not result.is_twin:
            warn_user(f"skipped: {result.reason}")
        yield result
    if not succeeded and not none_is_fine:
        raise RasorError(f"there is no document to read; give {KINDS}")
