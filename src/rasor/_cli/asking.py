"""The work of `rasor ask`, apart from its flags so that `rasor --help` stays light."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from typer import echo

from rasor._cli.answers import Result, write_table
from rasor._document.document import Document
from rasor._document.folders import Skipped, find_files, read_each
from rasor._document.read import read_document, require_settings
from rasor._errors import printable
from rasor._formats.file import File
from rasor._outputs import Output
from rasor._reading.reader import Reader
from rasor._search.collection import Collection, Options
from rasor._search.index import Index
from rasor._search.index_files import current_file
from rasor._text.files import MAX_FILE_BYTES
from rasor._text.words import has_words

_STANDARD_INPUT = Path("-")
_MANY_PASSAGES = 100


class Sources:
    """What there is to read. A wrong path is refused here, before any slow work."""

    def __init__(
        self,
        paths: list[Path],
        text: str | None,
        index: Path | None,
        encoding: str | None,
        ocr: bool,
        without: list[Path | None],
    ) -> None:
        require_settings(encoding, ocr)
        self._encoding, self._ocr = encoding, ocr
        self._index = Index.open(index) if index else None
        self._files = find_files([path for path in paths if path != _STANDARD_INPUT], list(filter(None, without)))
        self._texts = [] if text is None else [text]
        if _STANDARD_INPUT in paths:
            self._texts.append(File(sys.stdin.buffer.read(MAX_FILE_BYTES + 1), "standard input", encoding).text())

    def paths(self) -> list[Path]:
        indexed = [current_file(self._index._folder)] if self._index else []
        return indexed + [file for file in self._files if isinstance(file, Path)]

    def together(self) -> Collection:
        if self._index:
            return Collection(store=self._index._store)
        return Collection(each for each in self.documents() if isinstance(each, Document))

    def documents(self) -> Iterator[Document | Skipped]:
        yield from map(Document, self._texts)
        if self._files or not self._texts:
            read = partial(read_document, encoding=self._encoding, ocr=self._ocr)
            yield from read_each(self._files, read, none_is_fine=bool(self._texts))


class Asking:
    def __init__(self, sources: Sources, model: str | None, int8: bool, options: Options) -> None:
        self._sources, self._reader, self._options = sources, Reader.load(model, int8=int8), options

    def show(self, questions: Sequence[str], per_file: bool, as_json: bool, headed: bool) -> None:
        results = list(self._results(questions, per_file))  # first, so that no progress bar lies across them
        if not headed:
            echo(json.dumps(results[0].answers(), indent=2) if as_json else results[0].describe())
        elif as_json:
            echo(json.dumps([each.as_row() for each in results], indent=2))
        else:
            echo("\n\n".join(f"{each.heading()}\n{each.describe()}" for each in results))

    def write(self, questions: Sequence[str], per_file: bool, table: Output) -> None:
        rows = write_table(self._results(questions, per_file), table)
        echo(printable(f"wrote {rows} {'row' if rows == 1 else 'rows'} to {table.path}"), err=True)

    def prompt(self, as_json: bool) -> None:
        collection = self._sources.together()
        for question in filter(has_words, _typed_lines()):
            result = self._result(question, collection)
            echo(json.dumps(result.answers()) if as_json else result.describe() + "\n")

    def _results(self, questions: Sequence[str], per_file: bool) -> Iterator[Result]:
        if per_file:
            from rasor._cli.per_file import ask_each_file

            yield from ask_each_file(questions, self._sources.documents(), self._reader, self._options)
        elif len(questions) == 1:
            yield self._result(questions[0], self._sources.together())
        else:
            from rasor._progress import track

            together = self._sources.together()
            yield from (self._result(each, together) for each in track(questions, "questions", len(questions)))

    def _result(self, question: str, collection: Collection) -> Result:
        reader = self._reader
        with ExitStack() as stack:
            if (self._options.passages or 0) > _MANY_PASSAGES:
                from rasor._progress import Progress

                reader = reader._reporting_to(stack.enter_context(Progress("windows read", None)).advance)
            found = collection.find(question, reader, self._options)
        if not found and not collection.is_blank and not collection.has_any(self._options.where):
            return Result(question, None, [], "no document matches --where")
        nearest = None if found else partial(collection.nearest, question, self._options)
        blank, is_yes_or_no = collection.is_blank, self._options.wants_yes_or_no(question, reader)
        return Result(question, None, found, "the text is blank" if blank else None, None, nearest, is_yes_or_no)


def _typed_lines() -> Iterator[str]:
    if sys.stdin is None or not sys.stdin.isatty():
        yield from sys.stdin or ()
        return
    with suppress(ImportError):
        import readline  # noqa: F401 (gives input() editing keys and a history)
    echo("Type a question. Ctrl-D ends.", err=True)
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            if not sys.stdout.isatty():  # input() would write its prompt among the answers
                echo("? ", nl=False, err=True)
            yield input("? " if sys.stdout.isatty() else "")
    echo(err=True)
