"""What a run has finished, kept beside its table, so that the next run reads only what is new."""

import hashlib
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import filelock

from rasor._errors import RasorError
from rasor._fields.extraction import Finished
from rasor._fields.reading import Input, name_of
from rasor._fields.verdicts import Recalled, Verdicts
from rasor._files import digest_of, replacing, writing_to
from rasor._text.files import MAX_FILE_BYTES

_PARTS_OF_A_RECORD = ("Record", "Answer", "Outlook", "Decimal", "date", "range")  # and rasor's named tuples
_HOMES = ("rasor", "decimal", "datetime", "builtins")
_NO_LINK = getattr(os, "O_NOFOLLOW", 0)  # or the file that a link leads to would be cut short


class _RecordUnpickler(pickle.Unpickler):
    """Anyone who may write to the table's folder may have left a journal there, so it can name no other code."""

    def find_class(self, module: str, name: str) -> Any:
        found = getattr(sys.modules[module], name) if module.partition(".")[0] in _HOMES else None
        if not isinstance(found, type) or not (name in _PARTS_OF_A_RECORD or issubclass(found, tuple)):
            raise pickle.UnpicklingError(name)
        return found


class Keys(NamedTuple):
    """Digests of all that a file's verdicts depend on, and of what else its records do."""

    reading: str
    table: str

    @classmethod
    def of(cls, reading: object, table: object) -> "Keys":
        return cls(_digest(reading), _digest(table))


def _digest(thing: object) -> str:
    return hashlib.sha256(ascii(thing).encode()).hexdigest()[:32]


def journal_path(table: Path, is_finished: bool = False) -> Path:
    return table.with_name(f".{table.name}.{'finished' if is_finished else 'unfinished'}")


class Journal:
    """An entry is found by a key of its file's content, so one that an edit has outdated is not."""

    def __init__(self, stream: IO[bytes], keys: Keys) -> None:
        self._stream, self._keys = stream, keys
        self._places: dict[str, tuple[int, int]] = {}  # of each file's last entry
        self._whole: set[str] = set()  # those whose records still hold
        self._wanted: dict[str, str] = {}  # the key of each file of this run, by its name
        offset = 0
        with suppress(Exception):  # at its end, where a killed run may have left half an entry
            while True:
                key, table, finished = self._entry(offset)
                self._places[key] = offset, stream.tell()
                # An error's cause may have been mended since.
                is_whole = table == keys.table and not any(record.error for record in finished.records)
                (self._whole.add if is_whole else self._whole.discard)(key)
                offset = stream.tell()
        stream.truncate(offset)

    def is_whole(self, file: Input) -> bool:
        return self._key(file) in self._whole

    def recalled(self, file: Input) -> Input:
        return Recalled(file, self._verdicts(file)) if isinstance(file, Path) else file

    def add(self, file: Input, finished: Finished) -> None:
        self._write(self._key(file), self._keys.table, finished)

    def note(self, file: Input, verdicts: Verdicts) -> None:
        """Those of an example, which has no records yet."""
        if verdicts.keys() - (known := self._verdicts(file)).keys():
            self._whole.discard(self._key(file))
            self._write(self._key(file), "", Finished([], {**known, **verdicts}))

    def finished(self, file: Input) -> Finished:
        return self._entry(self._places[self._key(file)][0])[2]

    def copy_to(self, path: Path) -> None:
        """Nothing stays of a file that has changed, or is no longer among the documents."""
        with path.open("wb") as copy:
            for start, end in filter(None, map(self._places.get, self._wanted.values())):
                self._stream.seek(start)
                copy.write(self._stream.read(end - start))

    def _key(self, file: Input) -> str:
        if (name := name_of(file)) not in self._wanted:
            is_read = os.path.isfile(name) and Path(name).stat().st_size <= MAX_FILE_BYTES  # noqa: PTH113 (it never raises)
            self._wanted[name] = _digest((self._keys.reading, name, is_read and digest_of(Path(name))))
        return self._wanted[name]

    def _verdicts(self, file: Input) -> Verdicts:
        return self.finished(file).verdicts if self._key(file) in self._places else {}

    def _write(self, key: str, table: str, finished: Finished) -> None:
        start = self._stream.seek(0, os.SEEK_END)
        self._places[key] = start, start + self._stream.write(pickle.dumps((key, table, finished)))
        self._stream.flush()

    def _entry(self, offset: int) -> tuple[str, str, Finished]:
        self._stream.seek(offset)
        return _RecordUnpickler(self._stream).load()


@contextmanager
def open_journal(table: Path, keys: Keys) -> Iterator[Journal]:
    """If the block succeeds, the journal is kept for as long as its table is."""
    path, kept = journal_path(table), journal_path(table, is_finished=True)
    lock = filelock.FileLock(path.with_name(f"{path.name}.lock"), blocking=False)
    try:
        if table.exists() and kept.is_file() and not kept.is_symlink() and not path.exists():
            kept.replace(path)
        kept.unlink(missing_ok=True)
        stream = open(path, "a+b", opener=lambda name, flags: os.open(name, flags | _NO_LINK, 0o600))  # noqa: SIM115
    except OSError as error:
        raise RasorError(f"cannot write {table}: {error.strerror}; name a file in a writable folder") from error
    try:
        with writing_to(table), stream, lock:
            yield (journal := Journal(stream, keys))
            with suppress(RasorError), replacing(kept, [path]) as scratch:  # the table is whole without it
                journal.copy_to(scratch)
    except filelock.Timeout:
        raise RasorError(f"another run is writing {table}; wait for it, or name another table") from None
    path.unlink(missing_ok=True)
    Path(lock.lock_file).unlink(missing_ok=True)
