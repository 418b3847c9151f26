"""`rasor.extract`"""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from rasor._document.document import Document
from rasor._document.folders import Skipped, find_files
from rasor._document.read import require_settings
from rasor._errors import RasorError, require_probability
from rasor._fields.examples import GivenExamples, folders_of, read_examples
from rasor._fields.extraction import Extractor
from rasor._fields.fields import Fields, read_fields
from rasor._fields.learning.next_checks import Outlook
from rasor._fields.locating import Locator
from rasor._fields.reading import Input
from rasor._fields.records import Record, label_of
from rasor._fields.report import Report, report_of
from rasor._fields.teaching import require_max_error, taught
from rasor._progress import track
from rasor._reading.reader import Reader

Source = str | os.PathLike[str] | Document


class Extraction(Iterator[Record]):
    """The records, and a report on those that have been taken so far."""

    def __init__(self, extractor: Extractor, records: Iterator[Record]) -> None:
        self._extractor, self._records = extractor, enumerate(records)
        self._outlooks: dict[str, Outlook] = {}

    def __next__(self) -> Record:
        number, record = next(self._records)
        if record._outlook:
            self._outlooks[label_of(record, number)] = record._outlook
        return record

    @property
    def report(self) -> Report | None:
        """None without examples."""
        return report_of(self._extractor, self._outlooks)


def extract(
    fields: Fields,
    documents: Source | Iterable[Source],
    reader: Reader | None = None,
    *,
    examples: GivenExamples | None = None,
    max_error: float | None = None,
    min_score: float | None = None,
    encoding: str | None = None,
    ocr: bool = False,
    split: bool = False,
) -> Extraction:
    """A record for each document: lazy, and in order. `documents` holds paths of files and folders, or `Document`s.

    `fields` maps each name to a question, or to a dict with the keys `question`, `type` and `many`. It may also be the
    path of a TOML file of that shape, or "invoice", "receipt" or "contract".

    A document that cannot be read gives a record with its `error`.
    With `split`, a PDF that holds several documents gives a record for each, with its `pages`.

    `examples` is a table of checked documents to learn from: its path, or its rows as dicts. With them, `max_error`
    flags cells until at most that share of the others is wrong, and the result's `report` says how right each field is.
    """
    checked, least = read_fields(fields), require_probability("min_score", min_score)
    require_settings(encoding, ocr)
    require_max_error("max_error", max_error, examples is not None)
    if not isinstance(reader, Reader | None):
        raise RasorError(f"reader is a Reader, not {type(reader).__name__}; get one from Reader.load")
    given = [documents] if isinstance(documents, str) or not isinstance(documents, Iterable) else documents
    sources: Iterable[Input] = _each_source(given, [Path(examples)] if isinstance(examples, str | os.PathLike) else [])
    extractor = Extractor(checked, reader or Reader.load(), least, encoding, ocr, split=split)
    if examples is not None:
        known: list[Input] = []
        if isinstance(given, Collection):  # a stream may never end
            sources = known = list(sources)
        locator = Locator(known, folders_of(examples))
        extractor = taught(extractor, read_examples(examples, checked, locator, split), max_error)
    return Extraction(extractor, track(extractor.records(sources), "documents", None))


def _each_source(given: Iterable[object], without: list[Path]) -> Iterator[Input]:
    for each in given:
        if isinstance(each, Document):
            yield each
        elif not isinstance(each, str | os.PathLike):
            raise RasorError(f"extract reads paths and documents, not {type(each).__name__}")
        elif os.path.exists(each):  # noqa: PTH110 (Path.exists raises for a name that is too long)
            yield from find_files([Path(each)], without) or [Skipped(Path(each), f"{each} holds no document")]
        else:
            name = os.fspath(each)[:300]
            yield Skipped(
                Path(name), f"there is no file or folder {name}; check the path, or give a text as a Document"
            )
