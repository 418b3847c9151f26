"""From records to one row a question. The layout is told from a record's keys, not from its file's name."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from typing import Any

from rasor._data import extracted, label_studio
from rasor._data.answers import ShapeError, as_text, mrqa_references, references
from rasor._data.columns import Columns
from rasor._data.examples import Reference
from rasor._data.tables import Record
from rasor._errors import RasorError, warn_user

_DEEPEST = 6
_ROWS_TO_JUDGE_BY = 100
_LEFT_OUT = ()  # JSON-MIN has no key for a tag that marked nothing
_TRUE = ("true", "1", "yes", "y", "x")


@dataclass(frozen=True, slots=True)
class Row:
    """A question as its file gives it."""

    place: str
    id: str = ""
    question: str = ""
    context: str = ""
    references: tuple[Reference, ...] | None = None
    title: str = ""
    marked: tuple[Reference, ...] = ()
    article: Hashable = None  # shared by the paragraphs of one nested article
    fault: str = ""  # why it cannot be read
    is_annotation: bool = False  # other rows with its id may be further annotations of the same question
    may_hide_answer: bool = False  # it has no answer only if the file's answers are where they were looked for


def read_rows(records: Iterable[Record], name: str, columns: Columns) -> Iterator[Row]:
    """A row that cannot be read carries its fault; data that starts with nothing else is refused."""
    walk = _Walk(columns, name)
    rows = (
        Row(record.place, row.id, fault=record.fault) if record.fault else row
        for record in records
        for row in walk.rows(record.value, record.place, 0)
    )
    top = []
    for row in islice(rows, _ROWS_TO_JUDGE_BY):
        top.append(row)
        if not row.fault:
            return chain(top, rows)
    if not top and walk.is_extracted:
        raise RasorError(extracted.none_marked(name))
    if not top:
        raise RasorError(f"{name} holds no questions; give data with at least one")
    raise RasorError(f"{', '.join(filter(None, [name, top[0].place]))}: {top[0].fault}")


class _Walk:
    def __init__(self, columns: Columns, name: str) -> None:
        self._columns, self._name = columns, name
        self._articles = count()
        self.is_extracted = False

    def rows(self, value: Any, place: str, depth: int) -> Iterator[Row]:
        if depth > _DEEPEST:
            yield Row(place[:80], fault="nested too deeply to be labelled data")
        elif isinstance(value, list | tuple):
            for index, item in enumerate(value):
                yield from self.rows(item, f"{place}[{index}]", depth + 1)
        elif not isinstance(value, Mapping):
            yield Row(place, fault=f"a value of type {type(value).__name__} stands where a record should")
        elif self._columns.is_extracted(tuple(value)):
            if not self.is_extracted and not extracted.has_marks(value):
                warn_user(f"{extracted.no_marks(self._name)}. Until then, every row counts")
            self.is_extracted = True
            for cell in extracted.read_cells(value, self._name):
                asked = cell.question, cell.context, cell.references
                yield Row(
                    f"{place}, {cell.field}", f"{cell.source}:{cell.field}", *asked, cell.source, fault=cell.fault
                )
        elif "paragraphs" in value:
            yield from self._article(value, place)
        elif "qas" in value:
            yield from self._paragraph(value, place, value.get("title"))
        elif isinstance(value.get("data"), list):
            yield from self.rows(value["data"], _inside(place, "data"), depth + 1)
        elif isinstance(value.get("data"), Mapping):  # a task of Label Studio
            yield self._row({"id": value.get("id"), **value["data"]}, place, task=value)
        elif len(value) > 1 and all(isinstance(column, list) for column in value.values()):
            yield from self._by_column(value, place)
        elif value and list(value) != ["header"]:  # MRQA's first line holds no question
            yield self._row(value, place)

    def _article(self, article: Mapping[str, Any], place: str) -> Iterator[Row]:
        paragraphs = _listed(article["paragraphs"])
        # Converters often give each question an untitled article of its own, so there the passage is the document.
        number = next(self._articles) if article.get("title") or len(paragraphs) > 1 else None
        for index, paragraph in enumerate(paragraphs):
            inside = _inside(place, f"paragraphs[{index}]")
            for row in self._paragraph(paragraph, inside, article.get("title")):
                yield replace(row, article=number)

    def _paragraph(self, paragraph: Any, place: str, title: Any) -> Iterator[Row]:
        if not isinstance(paragraph, Mapping) or "qas" not in paragraph:
            yield Row(place, fault='a paragraph has no "qas"; list its questions under that key')
            return
        names = tuple(paragraph)
        found = self._columns.match(names)
        shared = {names[found["context"]]: paragraph[names[found["context"]]]} if "context" in found else {}
        for index, question in enumerate(_listed(paragraph["qas"])):
            inside = _inside(place, f"qas[{index}]")
            if isinstance(question, Mapping):
                yield self._row({**question, **shared, "title": title}, inside, nested=True)
            else:
                yield Row(inside, fault=f"a value of type {type(question).__name__} stands where a question should")

    def _by_column(self, table: Mapping[str, list[Any]], place: str) -> Iterator[Row]:
        if self._columns.lacking(tuple(table)):
            yield self._row(table, place)
        elif len({len(column) for column in table.values()}) > 1:
            yield Row(place, fault="its columns differ in length; give each one value a question")
        else:
            for index, cells in enumerate(zip(*table.values(), strict=True)):
                yield self._row(dict(zip(table, cells, strict=True)), f"{place}[{index}]")

    def _row(
        self, record: Mapping[str, Any], place: str, nested: bool = False, task: Mapping[str, Any] | None = None
    ) -> Row:
        is_annotation = label_studio.is_flat_export(record)
        if is_annotation and "answer" in self._columns.named and "answer" not in self._columns.match(tuple(record)):
            record = {**record, self._columns.named["answer"]: _LEFT_OUT}
        names, values = tuple(record), tuple(record.values())
        fields = {field: values[index] for field, index in self._columns.match(names).items()}
        name = ""
        try:
            name = as_text(fields.get("id"), "id").strip()
            if lacking := self._columns.lacking(names):
                return Row(place, name, fault=lacking)
            question, context, title = (as_text(fields.get(key), key) for key in ("question", "context", "title"))
            found: list[Reference] | None = None
            marked: list[Reference] = []
            if as_text(fields.get("is_impossible"), "is_impossible").strip().lower() in _TRUE:
                found = []
            elif task and (annotations := task.get("annotations") or task.get("completions")):
                found = label_studio.task_references(annotations, context)
            elif is_annotation:
                found = label_studio.flat_references(record, fields, context)
            elif record.get("detected_answers"):
                found, marked = mrqa_references(record, context)
            elif "answer" in fields and not (nested and fields["answer"] is None):
                found = references(fields["answer"], fields.get("answer_start"), context)
        except ShapeError as error:
            return Row(place, name, fault=str(error))
        row = Row(place, name, question, context, None if found is None else tuple(found), title, tuple(marked))
        if is_annotation:
            known = {field: value for field, value in fields.items() if value is not _LEFT_OUT}
            return replace(row, is_annotation=True, may_hide_answer=label_studio.may_hide_answer(record, known))
        return row


def _listed(value: Any) -> list[Any] | tuple[Any, ...]:
    """Exports edited by hand sometimes lack the brackets around a single item."""
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def _inside(place: str, key: str) -> str:
    return f"{place}{'.' if place.endswith(']') else ', ' if place else ''}{key}"
