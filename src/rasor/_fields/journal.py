"""What a run has finished, kept beside its table, so that the next run reads only what is new.

A hidden file is easily passed on with its folder. So each entry is encrypted, and its key comes from its document.
"""

import hashlib
import io
import os
import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import filelock
from nacl.encoding import Base64Encoder
from nacl.secret import SecretBox

from rasor._errors import RasorError
from rasor._fields.extraction import Finished
from rasor._fields.reading import Input, name_of
from rasor._fields.verdicts import Recalled, Verdicts
from rasor._files import digest_of, replacing, writing_to
from rasor._text.files import MAX_FILE_BYTES

_PARTS_OF_A_RECORD = ("Record", "Answer", "Outlook", "Decimal", "date", "range")  # and rasor's named tuples
_HOMES = ("rasor", "decimal", "datetime", "builtins")
_ENTRY = re.compile(rb"(\w+) (\w*) \S+\n")  # the keys of its file and its table, and what was finished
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
        return cls(fingerprint(reading), fingerprint(table))


def fingerprint(thing: object) -> str:
    return hashlib.sha256(ascii(thing).encode()).hexdigest()


def journal_path(table: Path, is_finished: bool = False) -> Path:
    return table.with_name(f".{table.name}.{'finished' if is_finished else 'unfinished'}")


class Journal:
    """A line for each entry. It is found by its file's content, so one that an edit has outdated is not."""

    def __init__(self, stream: IO[bytes], keys: Keys) -> None:
        self._stream, self._keys = stream, keys
        self._places: dict[str, int] = {}  # of each file's last entry
        self._tables: dict[str, str] = {}  # for which its records hold
        self._secrets: dict[str, str] = {}  # of each file of this run, by its name
        offset = stream.seek(0)
        for line in stream:
            if not (entry := _ENTRY.fullmatch(line)):  # a killed run may have left half of one
                break
            self._places[entry[1].decode()], self._tables[entry[1].decode()] = offset, entry[2].decode()
            offset += len(line)
        stream.truncate(offset)

    def is_whole(self, file: Input) -> bool:
        return self._tables.get(self._key(file)) == self._keys.table and bool(self._earlier(file).records)

    def recalled(self, file: Input) -> Input:
        return Recalled(file, self._earlier(file).verdicts) if isinstance(file, Path) else file

    def add(self, file: Input, finished: Finished) -> None:
        has_failed = any(record.error for record in finished.records)  # the cause may be mended before the next run
        self._write(file, "" if has_failed else self._keys.table, finished)

    def note(self, file: Input, verdicts: Verdicts) -> None:
        """Those of an example, which has no records yet."""
        if verdicts.keys() - (known := self._earlier(file).verdicts).keys():
            self._write(file, "", Finished([], {**known, **verdicts}))

    def finished(self, file: Input) -> Finished:
        token = self._line(self._key(file)).split()[-1]
        return _RecordUnpickler(io.BytesIO(self._cipher(file).decrypt(token, encoder=Base64Encoder))).load()

    def copy_to(self, path: Path) -> None:
        """Nothing stays of a file that has changed, or is no longer among the documents."""
        with path.open("wb") as copy:
            copy.writelines(self._line(key) for key in map(fingerprint, self._secrets.values()) if key in self._places)

    def _earlier(self, file: Input) -> Finished:
        with suppress(Exception):  # it has no entry, or a damaged one
            return self.finished(file)
        return Finished([], {})

    def _secret(self, file: Input) -> str:
        if (name := name_of(file)) not in self._secrets:
            is_read = os.path.isfile(name) and Path(name).stat().st_size <= MAX_FILE_BYTES  # noqa: PTH113 (it never raises)
            self._secrets[name] = fingerprint((self._keys.reading, name, is_read and digest_of(Path(name))))
        return self._secrets[name]

    def _key(self, file: Input) -> str:
        return fingerprint(self._secret(file))

    def _cipher(self, file: Input) -> SecretBox:
        return SecretBox(bytes.fromhex(self._secret(file)))

    def _write(self, file: Input, table: str, finished: Finished) -> None:
        key, token = self._key(file), self._cipher(file).encrypt(pickle.dumps(finished), encoder=Base64Encoder)
        self._places[key], self._tables[key] = self._stream.seek(0, os.SEEK_END), table
        self._stream.write(f"{key} {table} {token.decode()}\n".encode())
        self._stream.flush()

    def _line(self, key: str) -> bytes:
        self._stream.seek(self._places[key])
        return self._stream.readline()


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
