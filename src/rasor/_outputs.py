"""One rule for every output: rasor replaces only what it wrote and nobody has edited.

Each output leaves two empty receipts in the cache, one named after its content and one after its path.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rasor._errors import RasorError
from rasor._files import cache_folder, digest_of, is_stream, replacing

_TABLES = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet")


class Output:
    """A file that a user has asked for. Make it before any slow work, so that a bad name is refused at once."""

    def __init__(self, path: Path, sources: Iterable[Path] = (), force: bool = False) -> None:
        self.path, self._sources, self._force = path, list(sources), force
        if os.path.isfile(path) and any(_is_same_file(path, source) for source in self._sources):  # noqa: PTH113
            raise RasorError(f"{path} is also an input, which is never changed; name another file")
        self._require_replaceable()

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield a scratch file that takes the output's place, and is no more readable than the sources."""
        with replacing(self.path, self._sources) as scratch:
            yield scratch
            self._require_replaceable()  # it may have been edited during the work
            receipts = _content_receipt(scratch), _path_receipt(self.path)
        with suppress(OSError):  # without a receipt, the next run asks for --force
            for receipt in receipts:
                receipt.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                receipt.touch()

    def _require_replaceable(self) -> None:
        if is_stream(self.path) or self._force:
            return
        if self.path.exists() and self.path.stat().st_size and not is_unedited_output(self.path):
            raise RasorError(f"{self.path} was edited, or comes from elsewhere; name another file, or add --force")


def is_unedited_output(path: Path) -> bool:
    return os.path.exists(_content_receipt(path))  # noqa: PTH110 (it never raises)


def is_output(path: Path) -> bool:
    """Whether rasor wrote this file, which may have been edited since. A table may have been moved instead."""
    return os.path.exists(_path_receipt(path)) or (path.suffix.lower() in _TABLES and is_unedited_output(path))  # noqa: PTH110


def _content_receipt(path: Path) -> Path:
    return cache_folder() / "tables" / (digest_of(path) or "unreadable")[:32]


def _path_receipt(path: Path) -> Path:
    return cache_folder() / "tables" / f"at-{hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:32]}"


def _is_same_file(one: Path, other: Path) -> bool:
    with suppress(OSError):
        return one.samefile(other)
    return False
