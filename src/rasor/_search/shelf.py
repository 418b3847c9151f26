"""The folders and the index that a server was started with. A caller's path picks among them, and is never opened."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from rasor._document import read
from rasor._document.document import Document, Origin
from rasor._document.folders import Skipped, find_files
from rasor._errors import RasorError
from rasor._files import state_of
from rasor._formats.file import File
from rasor._search.collection import Collection, Warn
from rasor._search.filters import Filters, Where, require_where
from rasor._search.following import FollowedIndex, stored_document
from rasor._search.index import Index
from rasor._search.store import Store

Source = Document | Path | Skipped


class Shelf:
    """The index is used if there is one, unless the path picks files in the folders. Threads may share it."""

    def __init__(self, folders: Sequence[Path], index: Index | None, encoding: str | None, ocr: bool) -> None:
        self._folders, self._index = folders, index and FollowedIndex(index)
        self.encoding, self.ocr = encoding, ocr
        self._lock = threading.Lock()
        self._last: tuple[object, Collection, list[str]] | None = None
        find_files(folders, stay_inside=True)  # a mistyped folder is refused at the start

    def collection(self, path: str | None, where: Where | None, warn: Warn) -> tuple[Collection, Where | None]:
        """What to ask, and the filter that is still to be applied."""
        picked = self._picked(path, where)
        if isinstance(picked, Store):
            return Collection(store=picked), _with_path(where, path)
        state = [each if isinstance(each, Skipped) else (each, state_of(each)) for each in picked]
        with self._lock:
            if self._last is None or self._last[0] != state:
                noted: list[str] = []
                self._last = state, Collection(self._read(picked, noted.append)), noted
            _, collection, noted = self._last
        for message in noted:
            warn(message)
        return collection, None

    def sources(self, path: str | None, where: Where | None, wanted: slice) -> tuple[int, Iterator[Source]]:
        """How many documents there are, and the wanted ones among them."""
        picked = self._picked(path, where)
        if not isinstance(picked, Store):
            return len(picked), iter(picked[wanted])
        numbers = np.flatnonzero(picked.filters.passing(_with_path(where, path), _ignore)).tolist()
        return len(numbers), (stored_document(picked, number) for number in numbers[wanted])

    def _picked(self, path: str | None, where: Where | None) -> Store | list[Path | Skipped]:
        wanted = require_where(_with_path(where, path))
        if self._folders and (path or not self._index):
            files = find_files(self._folders, stay_inside=True)
            paths = (each.path if isinstance(each, Skipped) else each for each in files)
            filters = Filters([Origin(number, str(each)) for number, each in enumerate(paths)])
            passing = filters.passing(wanted, _ignore)
            if picked := [file for file, passes in zip(files, passing, strict=True) if passes]:
                return picked
        if self._index and (store := self._index.store()).filters.passing(wanted, _ignore).any():
            return store
        if not self._index and not self._folders:
            raise RasorError("this server was started with no folder and no index; give the text itself")
        raise RasorError("none of this server's documents has that path or metadata; leave them out to use all")

    def _read(self, files: list[Path | Skipped], warn: Warn) -> Iterator[Document]:
        for file in files:
            if isinstance(file, Skipped):
                if not file.is_twin:
                    warn(f"skipped: {file.reason}")
                continue
            try:
                content = read.read_content(file, self.encoding)
                yield read.extract(File(content, str(file), self.encoding, self.ocr, warn))
            except RasorError as error:
                warn(f"skipped: {error}")


def _ignore(_: str) -> None:
    """A filter that passes nothing is refused, so its warning would add nothing."""


def _with_path(where: Where | None, path: str | None) -> Where:
    return {**(where or {}), **({"path": path} if path else {})}
