"""Writing an index, with the text of unchanged files taken from the last one."""

import hashlib
import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path

import filelock

from rasor._document.document import Document
from rasor._document.folders import INDEX_FILE, Skipped, absolute, find_files, read_each
from rasor._document.passages import Passage, cut_passages
from rasor._document.read import extract, read_content, require_settings
from rasor._errors import RasorError, warn_user
from rasor._files import digest_of, replacing
from rasor._formats.file import File, some_of
from rasor._formats.formats import is_blank
from rasor._progress import Progress
from rasor._search import embedder
from rasor._search.index_files import current_file, next_file, remove_earlier_files
from rasor._search.semantic import embedded
from rasor._search.store import TEXT_VERSION, DamagedIndex, Entry, Store, stored_texts, write_store, write_vectors
from rasor._text.decoding import encoding_doubt

STATES = ("new", "changed", "unchanged", "removed", "skipped", "kept")
_FINGERPRINT = re.compile(r"\w+ (?P<encoding>.*?)(?: (?P<ocr>True|False) \d+)?")


def build_index(
    sources: Sequence[Path | Document],
    out: Path,
    encoding: str | None = None,
    ocr: bool = False,
    force: bool = False,
    semantic: bool = False,
) -> Counter[str]:
    """Returns how many files are in each of `STATES`. A "kept" file could not be read, and keeps its old text."""
    require_settings(encoding, ocr)
    documents = [source for source in sources if isinstance(source, Document)]
    paths = [source for source in sources if isinstance(source, Path)]
    files = find_files(paths)
    if semantic:
        embedder.open_embedder(embedder.MODEL)  # a failed download should not come after the slow work
    with _claimed(out):
        read = [each.path if isinstance(each, Skipped) else each for each in files]
        read += [Path(document.source) for document in documents if document.source]
        with replacing(next_file(out), read) as scratch, closing(_Update(out, encoding, ocr, force)) as update:
            if not force:
                update.require_no_wipe(paths, files, is_empty=not sources)
                update.require_same_sources(paths, files, has_documents=bool(documents))
            none_is_fine = bool(documents) or (force and update.has_earlier)
            entries = chain(map(Entry.of, documents), update.entries(files, none_is_fine))
            with closing(sqlite3.connect(scratch)) as database:
                with Progress("passages", None) as bar:
                    write_store(database, (one._replace(passages=_counted(one.passages, bar)) for one in entries))
                update.finish(database, semantic)
        remove_earlier_files(out)
    return update.counts + Counter(removed=len(update.known))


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
    def __init__(self, out: Path, encoding: str | None, ocr: bool, force: bool) -> None:
        self._out, self._force = out, force
        self._old: Store | None = None
        self.known: dict[str, tuple[int, str]] = {}  # the old index's files that have not been met again
        self.counts: Counter[str] = Counter()
        self._guessed: list[str] = []  # files whose letters rest on a guess, which an answer from the index cannot tell
        self._given_before = 0  # documents of the old index that were no files
        if (file := current_file(out)).exists():
            try:
                self._old = Store.open(file)
                self.known = self._old.fingerprints()
                self._given_before = self._old.documents - len(self.known)
            except DamagedIndex:
                self.close()
                self._old = None
                warn_user(f"the index in {out} is damaged, so every file is read again")
        # Without its flags, good text would be replaced by a guess, or lose its scanned pages.
        settings = [match for _, each in self.known.values() if (match := _FINGERPRINT.fullmatch(each))]
        self._encoding = encoding or next((each["encoding"] for each in settings if each["encoding"]), None)
        self._ocr = ocr or any(each["ocr"] == "True" for each in settings)
        require_settings(self._encoding, self._ocr)

    @property
    def has_earlier(self) -> bool:
        return bool(self._old and self._old.documents)

    def require_no_wipe(self, paths: list[Path], files: list[Path | Skipped], is_empty: bool) -> None:
        """A share that is not mounted looks like an empty folder."""
        cure = "if they are really gone, add --force (force=True)"
        if is_empty and self.has_earlier:
            raise RasorError(f"there is nothing to index, but {self._out} holds documents; {cure}")
        present = [absolute(file) for file in files if isinstance(file, Path)]
        present += [absolute(file.path) for file in files if isinstance(file, Skipped) and file.is_twin]
        given = list(filter(Path.is_dir, paths))
        emptied = [folder for folder in given if not _within(folder, present)]
        gone = {source for folder in given for source in _within(folder, self.known)}.difference(present)
        # Deleting a subfolder's only file is ordinary, so there it takes several.
        emptied += [
            folder
            for folder, lost in Counter(map(_nearest_folder, sorted(gone))).items()
            if lost > 1 and _is_empty(folder)
        ]
        for folder in emptied:
            if lost := _within(folder, self.known):
                raise RasorError(
                    f"{folder} is empty or cannot be read, but {self._out} holds {len(lost)} of its files; {cure}"
                )

    def require_same_sources(self, paths: list[Path], files: list[Path | Skipped], has_documents: bool) -> None:
        """What was not named again would be dropped. Files that have only moved or been deleted are no loss."""
        cure = "name another --out, or add --force (force=True) to drop them"
        if self._given_before and not has_documents:
            raise RasorError(f"{self._out} also holds texts that a program gave it; {cure}")
        named = set(map(absolute, paths))
        covered = named.union(*(_within(path, self.known) for path in paths if path.is_dir()))
        if not (others := sorted(self.known.keys() - covered)):
            return
        digests = {digest_of(file) for file in files if isinstance(file, Path)}
        lost = [source for source in others if self.known[source][1].partition(" ")[0] not in digests]
        if len(lost) < len(self.known):
            lost = list(filter(os.path.exists, lost))
        if lost:
            raise RasorError(f"{self._out} also holds files such as {lost[0]}; name them too, or {cure}")

    def entries(self, files: list[Path | Skipped], none_is_fine: bool) -> Iterator[Entry]:
        for result in read_each(files, self._entry, none_is_fine):
            if isinstance(result, Entry):
                yield result
            elif not result.is_twin:
                kept = [] if self._force else list(self._kept(result.path))
                self.counts["kept" if kept else "skipped"] += len(kept) or 1
                yield from kept

    def _entry(self, file: Path) -> Entry:
        source, content = absolute(file), read_content(file, self._encoding)
        fingerprint = f"{hashlib.sha256(content).hexdigest()} {self._encoding or ''} {self._ocr} {TEXT_VERSION}"
        number, old_fingerprint = self.known.get(source, (0, None))
        passages: Iterable[Passage] | None = self._old_passages(number) if fingerprint == old_fingerprint else None
        state = "unchanged" if passages is not None else "changed" if old_fingerprint else "new"
        if passages is None and old_fingerprint and is_blank(content):  # its earlier text must not be kept
            warn_user(f"{file} is empty now")
            passages = ()
        elif passages is None:
            document = extract(File(content, str(file), self._encoding, self._ocr))
            if encoding_doubt(document.guessed_encoding, document.text):
                self._guessed.append(f"{file} ({document.guessed_encoding})")
            passages = cut_passages(document)
        self.counts[state] += 1
        self.known.pop(source, None)
        return Entry(source, passages, fingerprint)

    def _kept(self, path: Path) -> Iterator[Entry]:
        """The old entries of a file or a folder that cannot be read now."""
        source = absolute(path)
        sources = [source] * (source in self.known) or ([] if os.path.isfile(path) else _within(path, self.known))  # noqa: PTH113
        for source in sources:
            number, fingerprint = self.known[source]
            if (passages := self._old_passages(number)) is not None:
                del self.known[source]
                yield Entry(source, passages, fingerprint)
        if sources:
            warn_user(f"the index keeps the earlier text of {path}; --force (force=True) drops it")

    def _old_passages(self, document: int) -> list[Passage] | None:
        with suppress(DamagedIndex):
            return self._old.passages_of(document) if self._old else None
        return None

    def finish(self, database: sqlite3.Connection, semantic: bool) -> None:
        if self._guessed:
            warn_user(
                f"guessed the encoding of {some_of(self._guessed)}; if letters are wrong, name it with --encoding"
            )
        old = self._old
        if semantic or (old and old.embedder):
            earlier = old.vectors_by_digest() if old and old.embedder == embedder.MODEL else {}
            write_vectors(database, embedder.MODEL, embedded(*stored_texts(database), earlier))

    def close(self) -> None:
        if self._old:
            self._old.close()


def _nearest_folder(source: str) -> Path:
    return next(folder for folder in Path(source).parents if os.path.isdir(folder))  # noqa: PTH112 (it never raises)


def _is_empty(folder: Path) -> bool:
    with suppress(OSError):
        return not any(folder.iterdir())
    return False


def _within(folder: Path, sources: Iterable[str]) -> list[str]:
    prefix = os.path.join(absolute(folder), "")  # noqa: PTH118 (it adds the separator at the end)
    return [source for source in sources if source.startswith(prefix)]
