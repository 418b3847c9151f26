"""Which column of a table, or key of a record, holds which field."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from rasor._data.cells import plain_name
from rasor._data.extracted import ROW_NUMBER, field_names
from rasor._errors import RasorError

ColumnNames = Mapping[str, str] | Iterable[str] | None  # {"question": "Frage"}, or ["question=Frage"]

# The first name that is there wins.
_USUAL_NAMES = {
    "question": ("question", "questions", "questiontext", "query"),
    "context": ("context", "contexts", "passage", "paragraph", "text", "document"),
    "answer": ("answers", "answer", "answertext", "answerstext"),
    "answer_start": ("answerstart", "answersanswerstart", "start", "offset"),
    "is_impossible": ("isimpossible",),
    "id": ("qid", "questionid", "id"),
    "title": ("title", "documentid"),
}
_NAMES_SHOWN = 12


class Columns:
    def __init__(self, names: ColumnNames = None) -> None:
        pairs = names.items() if isinstance(names, Mapping) else (each.partition("=")[::2] for each in names or ())
        fields = {plain_name(field): field for field in _USUAL_NAMES} | {"answers": "answer"}
        self.named: dict[str, str] = {}
        for field, name in pairs:
            if plain_name(field) not in fields or not name:
                raise RasorError(
                    f"cannot map the column {field}={name}; write FIELD=NAME, "
                    f"where FIELD is one of: {', '.join(_USUAL_NAMES)}"
                )
            self.named[fields[plain_name(field)]] = name
        self.match = lru_cache(maxsize=64)(self._match)
        self.is_extracted = lru_cache(maxsize=64)(self._is_extracted)

    def _match(self, names: tuple[object, ...]) -> dict[str, int]:
        """The position among `names` of each field that is there."""
        plain = [plain_name(name) for name in names]
        taken = {plain_name(name) for name in self.named.values()}
        found = {}
        for field, usual in _USUAL_NAMES.items():
            wanted = (
                [plain_name(self.named[field])] if field in self.named else [one for one in usual if one not in taken]
            )
            if name := next((name for name in wanted if name in plain), None):
                found[field] = plain.index(name)
        # Haystack's tables call the answer "text".
        if "answer_start" in found and "text" in plain and plain.index("text") not in found.values():
            found.setdefault("answer", plain.index("text"))
        return found

    def _is_extracted(self, names: tuple[object, ...]) -> bool:
        """Whether `rasor extract` wrote a table with these names."""
        is_plain = {"question", "context"} <= self.match(names).keys() and "readwith" not in map(plain_name, names)
        return not self.named and not is_plain and bool(field_names(names))

    def skips(self, title: str, first_row: Sequence[object]) -> bool:
        """Whether a workbook's sheet is known to hold something else."""
        return any(str(name).endswith(ROW_NUMBER) for name in first_row)

    def lacking(self, names: tuple[object, ...]) -> str | None:
        """What keeps these names from being a header, with the cure; None if nothing does."""
        found = self.match(names)
        if self.is_extracted(names):
            return None
        for field in ("question", "context", *self.named):
            if field not in found:
                shown = ", ".join([str(name)[:40] for name in names if str(name).strip()][:_NAMES_SHOWN])
                return (
                    f'no "{self.named.get(field, field)}" among its names ({shown}); '
                    f"name the right one with --column {field}=NAME"
                )
        return None

    def repeated(self, names: tuple[object, ...]) -> str | None:
        """A field's name that stands twice."""
        plain = [plain_name(name) for name in names]
        return next((str(names[index]) for index in self.match(names).values() if plain.count(plain[index]) > 1), None)
