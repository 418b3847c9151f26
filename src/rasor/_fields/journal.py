"""The rows that a run has finished, kept beside its table until the table is whole."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import filelock
import msgspec

from rasor._errors import RasorError
from rasor._fields.rows import Row
from rasor._files import state_of


class _Line(msgspec.Struct):
    key: str
    row: Row


def journal_path(table: Path) -> Path:
    return table.with_name(f".{table.name}.unfinished")


class Journal:
    """A row is found by a key of its file's state and the run's settings, so one that either has outdated is not."""

    def __init__(self, stream: IO[bytes], settings: str) -> None:
        self._stream, self._settings = stream, settings
        self._offsets: dict[str, int] = {}
        stream.seek(offset := 0)
        for line in stream:
            with suppress(msgspec.DecodeError, UnicodeError):  # a killed run may leave half a line
                entry = msgspec.json.decode(line, type=_Line)
                if not entry.row.error:  # the cause may have been mended since
                    self._offsets[entry.key] = offset
            offset += len(line)
        stream.write(b"\n")

    def key(self, path: Path) -> str:
        return hashlib.sha256(ascii((self._settings, str(path), state_of(path))).encode()).hexdigest()[:32]

    def __contains__(self, key: str) -> bool:
        return key in self._offsets

    def add(self, key: str, row: Row) -> None:
        self._offsets[key] = self._stream.seek(0, os.SEEK_END)
        self._stream.write(msgspec.json.encode(_Line(key, row)) + b"\n")
        self._stream.flush()

    def row(self, key: str) -> Row:
        self._stream.seek(self._offsets[key])
        return msgspec.json.decode(self._stream.readline(), type=_Line).row


@contextmanager
def open_journal(table: Path, settings: str) -> Iterator[Journal]:
    """The journal is removed if the block succeeds."""
    path = journal_path(table)
    lock = filelock.FileLock(path.with_name(f"{path.name}.lock"), blocking=False)
    try:
        stream = open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    except OSError as error:
        raise RasorError(f"cannot write {table}: {error.strerror}; name a file in a writable folder") from error
    try:
        with stream, lock:
            yield Journal(stream, settings)
    except filelock.Timeout:
        raise RasorError(f"another run is writing {table}; wait for it, or name another table") from None
    path.unlink(missing_ok=True)
    Path(lock.lock_file).unlink(missing_ok=True)
