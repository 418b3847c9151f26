"""From files and folders to a table on disk, in a run that can be killed and taken up again."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import msgspec

from rasor._data.extracted import reading_flags, source_folders
from rasor._document.folders import Skipped
from rasor._errors import RasorError, warn_user
from rasor._fields.examples import read_examples
from rasor._fields.extraction import Extractor
from rasor._fields.fields import Field
from rasor._fields.journal import open_journal
from rasor._fields.learning.next_checks import Outlook
from rasor._fields.locating import Locator
from rasor._fields.reading import name_of
from rasor._fields.records import Record, label_of
from rasor._fields.schema import Schema
from rasor._fields.updating import UPDATERS, Update, is_rasors
from rasor._fields.writers import writer_for
from rasor._files import digest_of, replacing
from rasor._outputs import Output, is_output, is_unedited_output
from rasor._progress import Progress, console, track

RecordMaker = Callable[[Extractor, Sequence[Path | Skipped]], Iterator[tuple[int, list[Record]]]]  # in any order


def records_made_here(extractor: Extractor, files: Sequence[Path | Skipped]) -> Iterator[tuple[int, list[Record]]]:
    return enumerate(extractor.records_by_source(files))


@dataclass
class Tally:
    rows: int = 0
    failed: int = 0
    to_check: int = 0  # cells
    outlooks: dict[str, Outlook] = field(default_factory=dict)

    def counting(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            self.rows += 1
            self.to_check += len(record.check)
            if record.error:
                self.failed += 1
            if record._outlook:
                self.outlooks[label_of(record)] = record._outlook
            yield record


class Tabulation:
    """What is wrong with the table's name, its columns or its examples is refused here, before any slow work.

    If the examples are the table itself, it is updated and not replaced.
    """

    def __init__(
        self,
        fields: Sequence[Field],
        files: Sequence[Path | Skipped],
        table: Path,
        examples: Path | None,
        encoding: str | None,
        ocr: bool,
        split: bool,
        force: bool,
    ) -> None:
        self._files, self._table = files, table
        self._write, self._schema = writer_for(table, len(files)), Schema(fields, reading_flags(encoding, ocr, split))
        is_update = bool(examples and examples.exists() and table.exists() and table.samefile(examples))
        folders = source_folders(examples or table)
        # The sources of a table that is written again count from here, as they did when it was first written.
        self._locator = Locator(files, [Path(), *folders] if is_update else folders)
        self.examples = read_examples(examples, fields, self._locator, split) if examples else None
        self._sources = [each for each in files if isinstance(each, Path)]
        if is_update and not force and not is_rasors(table, self._schema):
            raise RasorError(f"rasor did not write {table}; name another file, or add --force to add columns to it")
        if not is_update and not force and table.is_file() and is_output(table) and not is_unedited_output(table):
            cure = f"add --examples {table} to keep the edits and learn from them, or --force to replace it"
            raise RasorError(f"{table} was edited; {cure}")
        self._output = None if is_update else Output(table, [*self._sources, *filter(None, [examples])], force)

    def run(self, extractor: Extractor, make_records: RecordMaker) -> Tally:
        tally = Tally()
        with open_journal(self._table, self._settings(extractor)) as journal:
            keys = [journal.key(Path(name_of(each))) for each in track(self._files, "files", len(self._files))]
            left = [(key, file) for key, file in zip(keys, self._files, strict=True) if key not in journal]
            if done := len(keys) - len(left):
                console.print(f"going on after the {done:,} documents that an earlier run finished")
            with Progress("documents", len(keys), done) as progress:
                for number, records in make_records(extractor, [file for _, file in left]):
                    journal.add(left[number][0], records)
                    for error in filter(None, (record.error for record in records)):
                        warn_user(f"not read: {error}")
                    progress.advance()
            self._save(tally.counting(record for key in keys for record in journal.records(key)))
        return tally

    def _save(self, records: Iterable[Record]) -> None:
        table = self._table
        if self._output:
            with self._output.writing() as scratch:
                self._write(scratch, self._schema, records)
            return
        # It holds a person's work, so it gets no receipt that would let a later run replace it.
        with replacing(table, self._sources) as scratch:
            UPDATERS[table.suffix.lower()](table, scratch, Update(self._schema, records, self._locator))
            with replacing(table.with_name(f".{table.name}.previous"), [table]) as backup:
                shutil.copyfile(table, backup)

    def _settings(self, extractor: Extractor) -> str:
        """All that a record depends on, apart from its own file."""
        fields = [(field.name, msgspec.structs.astuple(field.settings)) for field in extractor.fields]
        scorer = extractor.reader._scorer
        model = version("rasor"), extractor.reader._how_loaded[:2], scorer.config, scorer.first.skimmer is None
        rows = self.examples.rows if self.examples else []
        examples = [
            (name_of(row.document), digest_of(Path(name_of(row.document))), row.pages, row.cells) for row in rows
        ]
        options = extractor.min_score, extractor.encoding, extractor.ocr, extractor.split, extractor.lessons.max_error
        return repr((fields, model, examples, options))
