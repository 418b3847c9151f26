"""The records that a run has finished, kept beside its table until the table is whole."""

import hashlib
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import filelock

from rasor._errors import RasorError
from rasor._fields.records import Record
from rasor._files import digest_of, writing_to
from rasor._text.files import MAX_FILE_BYTES

_PARTS_OF_A_RECORD = ("Record", "Answer", "Box", "Outlook", "Decimal", "date", "range")
_NO_LINK = getattr(os, "O_NOFOLLOW", 0)  # or the file that a link leads to would be cut short


class _RecordUnpickler(pickle.Unpickler):
    """Anyone who may write to the table's folder may have left a journal there, so it can name no other code."""

    def find_class(self, module: str, name: str) -> Any:
        if name not in _PARTS_OF_A_RECORD or module.partition(".")[0] not in (
            "rasor",
            "decimal",
            "datetime",
            "builtins",
        ):
            raise pickle.UnpicklingError(name)
        return getattr(sys.modules[module], name)


def journal_path(table: Path) -> Path:
    return table.with_name(f".{table.name}.unfinished")


class Journal:
    """A record is found by a key of its file and the run's settings, so one that either has outdated is not."""

    def __init__(self, stream: IO[bytes], settings: str) -> None:
        self._stream, self._settings = stream, hashlib.sha256(ascii(settings).encode()).digest()
        self._offsets: dict[str, int] = {}
        offset = 0
        with suppress(Exception):  # at its end, where a killed run may have left half a record
            while True:
                key, records = self._entry(offset)
                if not any(record.error for record in records):  # the cause may have been mended since
                    self._offsets[key] = offset
                offset = stream.tell()
        stream.truncate(offset)

    def key(self, path: Path) -> str:
        is_read = os.path.isfile(path) and path.stat().st_size <= MAX_FILE_BYTES  # noqa: PTH113 (it never raises)
        return hashlib.sha256(ascii((self._settings, str(path), is_read and digest_of(path))).encode()).hexdigest()[:32]

    def __contains__(self, key: str) -> bool:
        return key in self._offsets

    def add(self, key: str, records: list[Record]) -> None:
        self._offsets[key] = self._stream.seek(0, os.SEEK_END)
        self._stream.write(pickle.dumps((key, records)))
        self._stream.flush()

    def records(self, key: str) -> list[Record]:
        return self._entry(self._offsets[key])[1]

    def _entry(self, offset: int) -> tuple[str, list[Record]]:
        self._stream.seek(offset)
        return _RecordUnpickler(self._stream).load()


@contextmanager
def open_journal(table: Path, settings: str) -> Iterator[Journal]:
    """The journal is removed if the block succeeds."""
    path = journal_path(table)
    lock = filelock.FileLock(path.with_name(f"{path.name}.lock"), blocking=False)
    try:
        stream = open(path, "a+b", opener=lambda name, flags: os.open(name, flags | _NO_LINK, 0o600))  # noqa: SIM115
    except OSError as error:
        raise RasorError(f"cannot write {table}: {error.strerror}; name a file in a writable folder") from error
    try:
        with writing_to(table), stream, lock:
            yield Journal(stream, settings)
    except filelock.Timeout:
        raise RasorError(f"another run is writing {table}; wait for it, or name another table") from None
    path.unlink(missing_ok=True)
    Path(lock.lock_file).unlink(missing_ok=True)
