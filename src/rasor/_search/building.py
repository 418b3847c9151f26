"""Writing an index, with the text of unchanged files taken from the last one."""

import hashlib
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import filelock

from rasor._documents.file import File, warn
from rasor._documents.folders import INDEX_FILE, find_files, read_each
from rasor._documents.read import extract, read_content, require_encoding
from rasor._errors import RasorError, first_line
from rasor._files import replacing
from rasor._progress import Progress
from rasor._search.store import FORMAT_VERSION, DamagedIndex, Entry, Store, write_store
from rasor._text.passages import Passage, cut_passages


def build_index(paths: Sequence[Path], out: Path, encoding: str | None) -> Counter[str]:
    """Returns how many files were "new", "changed", "unchanged", "removed" and "skipped"."""
    require_encoding(encoding)
    files = find_files(paths)
    with _claimed(out), replacing(out / INDEX_FILE) as scratch, closing(_Update(out, encoding)) as update:
        try:
            with closing(sqlite3.connect(scratch)) as database, Progress("passages", None) as bar:
                entries = read_each(files, update.entry, none_is_fine=not files and bool(update.known))
                write_store(database, (entry._replace(passages=_counted(entry.passages, bar)) for entry in entries))
        except sqlite3.OperationalError as error:
            raise RasorError(f"cannot write the index in {out}: {first_line(error)}; free some space") from error
    return update.counts + Counter(removed=len(update.known), skipped=len(files) - update.counts.total())


def _counted(passages: Iterable[Passage], bar: Progress) -> Iterator[Passage]:
    for passage in passages:
        yield passage
        bar.advance()


@contextmanager
def _claimed(out: Path) -> Iterator[None]:
    if out.is_file():
        raise RasorError(f"{out} is a file; name a folder for the index")
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(out / f".{INDEX_FILE}.lock").acquire(blocking=False)
    except filelock.Timeout as error:
        raise RasorError(f"another process is building the index in {out}; wait for it to end") from error
    except OSError as error:
        raise RasorError(f"cannot write to {out}: {error.strerror}; name a writable folder") from error
    with lock:
        yield


class _Update:
    def __init__(self, out: Path, encoding: str | None) -> None:
        self._encoding, self._old = encoding, None
        self.known: dict[str, tuple[int, str]] = {}  # the old index's files that have not been met again
        self.counts: Counter[str] = Counter()
        if (out / INDEX_FILE).exists():
            try:
                self._old = Store.open(out / INDEX_FILE)
                self.known = self._old.fingerprints()
            except DamagedIndex:
                warn(f"the index in {out} is damaged, so every file is read again")

    def entry(self, file: Path) -> Entry:
        source, content = os.path.abspath(file), read_content(file, self._encoding)  # noqa: PTH100 (links keep their names)
        fingerprint = f"{hashlib.sha256(content).hexdigest()} {self._encoding or ''}"
        number, old_fingerprint = self.known.get(source, (0, None))
        passages: Iterable[Passage] | None = None
        if self._old and self._old.version == FORMAT_VERSION and fingerprint == old_fingerprint:
            with suppress(DamagedIndex):
                passages = self._old.passages_of(number)
        state = "unchanged" if passages is not None else "changed" if old_fingerprint else "new"
        if passages is None:
            passages = cut_passages(extract(File(content, str(file), self._encoding)))
        self.counts[state] += 1
        self.known.pop(source, None)
        return Entry(source, passages, fingerprint)

    def close(self) -> None:
        if self._old:
            self._old.close()
