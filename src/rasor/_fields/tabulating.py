"""From files and folders to a table on disk, in a run that can be killed and taken up again."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from rasor._data.extracted import reading_flags
from rasor._document.folders import Skipped
from rasor._errors import RasorError, warn_user
from rasor._fields.extraction import Extractor
from rasor._fields.fields import Field
from rasor._fields.journal import open_journal
from rasor._fields.records import Record, doubts
from rasor._fields.schema import Schema
from rasor._fields.writers import writer_for
from rasor._files import cache_folder, replacing
from rasor._progress import Progress, console

RecordMaker = Callable[[Extractor, Sequence[Path | Skipped]], Iterator[tuple[int, Record]]]  # in any order


def records_made_here(extractor: Extractor, files: Sequence[Path | Skipped]) -> Iterator[tuple[int, Record]]:
    return enumerate(extractor.records(files))


class Tabulation:
    """What is wrong with the table's name or columns is refused here, before any slow work."""

    def __init__(
        self, fields: Sequence[Field], files: Sequence[Path | Skipped], table: Path, encoding: str | None, ocr: bool
    ) -> None:
        self._files, self._table = files, table
        self._write, self._schema = writer_for(table, len(files)), Schema(fields, reading_flags(encoding, ocr))

    def require_replaceable(self) -> None:
        """A table that has changed since it was written may hold someone's corrections."""
        table = self._table
        if table.is_dir():
            raise RasorError(f"cannot write {table}: it is a folder; name a file")
        if table.is_file() and table.stat().st_size and not os.path.exists(_receipt(table)):  # noqa: PTH110
            raise RasorError(f"{table} was edited, or comes from elsewhere; name another file, or add --force")

    def run(self, extractor: Extractor, make_records: RecordMaker, force: bool = False) -> Counter[str]:
        """Counts the "rows", the "failed" ones and the cells "to check"."""
        counts: Counter[str] = Counter()
        with open_journal(self._table, _settings(extractor)) as journal:
            keys = [journal.key(each.path if isinstance(each, Skipped) else each) for each in self._files]
            left = [(key, file) for key, file in zip(keys, self._files, strict=True) if key not in journal]
            if done := len(keys) - len(left):
                console.print(f"going on after the {done:,} documents that an earlier run finished")
            with Progress("documents", len(keys), done) as progress:
                for number, record in make_records(extractor, [file for _, file in left]):
                    journal.add(left[number][0], record)
                    if record.error:
                        warn_user(f"not read: {record.error}")
                    progress.advance()

            def records() -> Iterator[Record]:
                for record in map(journal.record, keys):
                    counts.update({"rows": 1, "failed": bool(record.error), "to check": len(doubts(record))})
                    yield record

            if not force:  # it may have been edited during the run
                self.require_replaceable()
            with replacing(self._table) as scratch:
                self._write(scratch, self._schema, records())
        with suppress(OSError):
            receipt = _receipt(self._table)
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.touch()
        return counts


def _settings(extractor: Extractor) -> str:
    fields = [(field.name, msgspec.structs.astuple(field.settings)) for field in extractor.fields]
    scorer = extractor.reader._scorer
    model = extractor.reader._how_loaded[:2], scorer.config, scorer.first.skimmer is None
    return repr((fields, model, extractor.min_score, extractor.encoding, extractor.ocr))


def _receipt(table: Path) -> Path:
    """An empty file in the cache, whose name says that rasor wrote a table with exactly this content."""
    with table.open("rb") as stream:
        return cache_folder() / "tables" / hashlib.file_digest(stream, "sha256").hexdigest()[:32]
