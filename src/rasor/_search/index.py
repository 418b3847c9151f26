"""The public way to ask many documents."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from rasor._document.document import Document
from rasor._errors import RasorError
from rasor._reading.answers import Answer, Hit
from rasor._reading.reader import Reader
from rasor._search.collection import Collection, Options
from rasor._search.filters import Where
from rasor._search.index_files import current_file, version_of
from rasor._search.store import Store

Location = str | os.PathLike[str]


class Index:
    """Documents' passages, to search and to ask. Get one from `Index.build` or `Index.open`; threads may share it."""

    def __init__(self, _store: Store, _folder: Path, _version: tuple[int, ...]) -> None:
        self._store, self._folder, self._version = _store, _folder, _version

    @classmethod
    def build(
        cls,
        paths: Location | Document | Iterable[Location | Document],
        out: Location,
        semantic: bool = False,
        *,
        encoding: str | None = None,
        ocr: bool = False,
        force: bool = False,
    ) -> Self:
        """Index exactly these files, folders and documents in the folder `out`.

        If `out` holds an index, only new and changed files are extracted, and it stays usable until the new one is
        whole. A file that cannot be read is named in a warning, and keeps its earlier text. A folder that has lost
        all its files is refused, and so is leaving out files that the index holds. `force` drops the text of all
        three. The index remembers `semantic`, `encoding` and `ocr`.

        With `semantic`, passages are also found by their meaning. That needs a small model, which is downloaded once.
        """
        from rasor._search.building import build_index

        listed = list(paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths])
        for each in listed:
            if not isinstance(each, str | os.PathLike | Document):
                raise RasorError(f"an index is built from paths and documents, not from {type(each).__name__}")
        sources = [each if isinstance(each, Document) else Path(each) for each in listed]
        build_index(sources, Path(out), encoding, ocr, force, semantic)
        return cls.open(out)

    @classmethod
    def open(cls, path: Location) -> Self:
        """The index in this folder, as it is now: a later build does not change it."""
        try:
            version = version_of(file := current_file(Path(path)))  # first, so that a build in between is noticed
            return cls(Store.open(file), Path(path).absolute(), version)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise RasorError(f"there is no index in {path}; make one with: rasor index PATH... --out {path}") from error
        except OSError as error:
            raise RasorError(f"cannot read the index in {path}: {error.strerror}; check its permissions") from error

    def close(self) -> None:
        """Let go of the index's file. A `with` block does this at its end."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).open, (str(self._folder),)

    def ask(
        self,
        question: str,
        reader: Reader | None = None,
        *,
        top_k: int = 1,
        allow_no_answer: bool = False,
        max_answer_words: int | None = None,
        passages: int | None = None,
        min_score: float | None = None,
        where: Where | None = None,
        as_typed: bool = False,
    ) -> list[Answer]:
        """Up to `top_k` answers, best first, as from `Reader.answer`. Without `reader`, the default model reads.

        `passages` is how many of the best-matching passages to read. By default it is those that match about as well
        as the best one. `where` and `as_typed` are as for `search`.
        """
        options = Options(top_k, allow_no_answer, max_answer_words, passages, min_score, where=where, as_typed=as_typed)
        return [each.answer for each in self._collection().find(question, reader or self._default_reader, options)]

    def search(self, query: str, top_k: int = 5, where: Where | None = None, *, as_typed: bool = False) -> list[Hit]:
        """Up to `top_k` passages, best first.

        `where` keeps to the documents that have these values in their metadata, or under the keys "id" and "path".
        A misspelt word is corrected, with a warning, unless `as_typed` is set.
        """
        return self._collection().search(query, Options(top_k, where=where, as_typed=as_typed))

    def _collection(self) -> Collection:
        self._store.require_open()
        return Collection(store=self._store)

    def _latest(self) -> Self:
        """The index that its folder holds now. While the folder holds none that opens, that is still this one."""
        with suppress(OSError, RasorError):
            if version_of(current_file(self._folder)) != self._version:
                return self.open(self._folder)
        return self

    @cached_property
    def _default_reader(self) -> Reader:
        return Reader.load()
