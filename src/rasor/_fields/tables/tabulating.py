"""From files and folders to a table on disk, in a run that can be killed and taken up again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from rasor._data.extracted import reading_flags, source_folders
from rasor._document.folders import Skipped
from rasor._errors import RasorError, warn_user
from rasor._fields.examples import read_examples
from rasor._fields.extraction import Extractor, Finished
from rasor._fields.fields import Field
from rasor._fields.journal import Keys, open_journal
from rasor._fields.learning.next_checks import Outlook
from rasor._fields.locating import Locator
from rasor._fields.reading import Input, name_of
from rasor._fields.records import Record, label_of
from rasor._fields.report import Report, report_of
from rasor._fields.row_tables import is_flat, path_of, row_records, saved_rows
from rasor._fields.schema import Schema
from rasor._fields.tables.updating import UPDATERS, RowsUpdate, Update, is_rasors
from rasor._fields.tables.writers import writer_for
from rasor._fields.teaching import taught
from rasor._fields.workers import Recall, get_ready, on_every_core
from rasor._files import digest_of, replacing, state_of
from rasor._formats.file import some_of
from rasor._judging.folder import BUNDLED as BUNDLED_JUDGE
from rasor._outputs import Output, is_output, is_unedited_output
from rasor._progress import Progress, console, track
from rasor._reading.locate import BUNDLED
from rasor._reading.reader import Reader
from rasor._runtime.session import OnnxNetwork

RecordMaker = Callable[[Extractor, Sequence[Input], Recall], Iterator[tuple[int, Finished]]]  # in any order


@dataclass
class Tally:
    rows: int = 0
    failed: int = 0
    to_check: int = 0  # cells
    outlooks: dict[str, Outlook] = field(default_factory=dict)
    report: Report | None = None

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
        self._with_rows = [of for of in fields if of.columns and is_flat(table)]
        self._beside = {path: of for of in self._with_rows if (path := path_of(table, of)) != table}
        self._outputs = {}
        for path in [] if is_update else [table, *self._beside]:
            if not force and path.is_file() and not is_unedited_output(path) and self._began_as_table(path):
                cure = f"add --examples {table} to keep the edits and learn from them, or --force to replace it"
                raise RasorError(f"{path} was edited; {cure}")
            self._outputs[path] = Output(path, [*self._sources, *filter(None, [examples])], force)

    def _began_as_table(self, path: Path) -> bool:
        """It may have been renamed, or come from another machine."""
        with suppress(RasorError):
            return is_output(path) or is_rasors(path, self._schema)
        return False

    def run(self, extractor: Extractor, max_error: float | None, elsewhere: RecordMaker | None = None) -> Tally:
        """The records are made on this machine's cores, unless they are made `elsewhere`."""
        tally, files = Tally(), self._files
        with open_journal(self._table, self._keys(extractor, max_error)) as journal:
            left = [each for each in track(files, "files", len(files)) if not journal.is_whole(each)]
            get_ready(0 if elsewhere else len(left))
            if self.examples:
                extractor = taught(extractor, self.examples, max_error, journal)
            if done := len(files) - len(left):
                console.print(f"going on after the {done:,} documents that an earlier run finished")
            with Progress("documents", len(files), done) as progress:
                for number, finished in (elsewhere or on_every_core)(extractor, left, journal.recalled):
                    journal.add(left[number], finished)
                    for error in filter(None, (record.error for record in finished.records)):
                        warn_user(f"not read: {error}")
                    progress.advance()

            def records() -> Iterator[Record]:
                return (record for each in files for record in journal.finished(each).records)

            if self._outputs:
                self._save(tally.counting(records()), records)
            else:
                self._update(tally.counting(records()))
        tally.report = report_of(extractor, tally.outlooks)
        return tally

    def _save(self, records: Iterable[Record], again: Callable[[], Iterator[Record]]) -> None:
        with ExitStack() as stack:  # no file takes its place until all are written
            scratch = {path: stack.enter_context(output.writing()) for path, output in self._outputs.items()}
            self._write(scratch[self._table], self._schema, records)
            for path, of in self._beside.items():
                rows = (row for record in again() for row in row_records(record, of))
                self._write(scratch[path], self._schema.of_rows[of.name], rows)

    def _update(self, records: Iterable[Record]) -> None:
        """It holds a person's work, so it gets no receipt that would let a later run replace it."""
        table, schema = self._table, self._schema
        saved = {of.name: saved_rows(table, of, self._locator, schema.is_split) for of in self._with_rows}
        update = Update(schema, records, self._locator, saved)
        with ExitStack() as stack:
            for path in [table, *self._beside]:
                scratch = stack.enter_context(replacing(path, self._sources))
                own = RowsUpdate(update, self._beside[path]) if path != table else update
                if path.exists():
                    UPDATERS[table.suffix.lower()](path, scratch, own)
                else:
                    self._write(scratch, own.schema, (record for _, record in own.new_rows()))
        if update.gone:
            warn_user(f"{table} keeps rows whose documents were not found, and marks them: {some_of(update.gone)}")

    def _keys(self, extractor: Extractor, max_error: float | None) -> Keys:
        reading = _program(), _model(extractor.reader), extractor.min_score, extractor.encoding, extractor.ocr
        rows = self.examples.rows if self.examples else []
        digests = {name: digest_of(Path(name)) for name in {name_of(row.document) for row in rows}}
        examples = [(name_of(row.document), digests[name_of(row.document)], row.pages, row.cells) for row in rows]
        fields = [(of.name, of.settings) for of in extractor.fields]
        return Keys.of(reading, (fields, examples, extractor.split, max_error))


def _program() -> list[object]:
    """An install from a clone changes without a new version."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    models = sorted([*BUNDLED.rglob("*"), *BUNDLED_JUDGE.rglob("*")])
    return [version("rasor"), *map(state_of, [*files, *models])]


def _model(reader: Reader) -> list[object]:
    """A model may have been trained or fetched again under its old name."""
    scorer, network = reader._scorer, reader._scorer.first.network
    graph = network.graph if isinstance(network, OnnxNetwork) else None
    files = sorted(graph.parent.iterdir()) if isinstance(graph, Path) else []
    return [reader._how_loaded[:2], scorer.config, scorer.first.skimmer is None, *map(state_of, files)]
