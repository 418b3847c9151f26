"""What the MCP server's tools return. Clients get these shapes, and their descriptions, as JSON Schema."""

from typing import Any, Self

from pydantic import BaseModel, Field

from rasor._fields.records import Filled, Record, listed, rows_of
from rasor._fields.schema import as_text
from rasor._reading.answers import Answer, Hit, place_of
from rasor._text.words import encodable


class Passage(BaseModel):
    quote: str = Field(description="The document's own words.")
    source: str | None = Field(description="The file, or the document's id. It is null for a text that you gave.")
    place: str = Field(description="Where the quote stands, such as its page, cell or heading.")
    start: int = Field(description="The quote's first character in the document's text.")
    end: int
    score: float = Field(description="The passage's share of the match, from 0 to 1.")

    @classmethod
    def of(cls, found: Answer | Hit, **more: object) -> Self:
        source = found.source if found.source or found.id is None else str(found.id)
        texts = {"quote": found.text, "source": source, "place": place_of(found)}
        fit = {name: text and encodable(text) for name, text in texts.items()}
        return cls.model_validate(
            {**fit, "start": found.start, "end": found.end, "score": round(found.score, 4)} | more
        )


class Quote(Passage):
    score: float = Field(description="The chance that this answer is right, from 0 to 1.")
    sentence: str = Field(description="The sentence, or the table's row, that holds the quote.")
    value: str | bool | None = Field(
        description="An ISO date, a plain number, a choice or a category. Yes is true and no is false."
    )
    flag: str | None = Field(description="Why its value is in doubt, such as a date with two readings.")

    @classmethod
    def of_answer(cls, answer: Answer) -> Self:
        value = answer.value
        written = value if value is None or isinstance(value, bool) else encodable(as_text(value))
        return cls.of(answer, sentence=encodable(answer.sentence), value=written, flag=answer.flag)


class Answers(BaseModel):
    answers: list[Quote] = Field(description="Best first. It is empty if the documents give no answer.")
    nearest: list[Passage] = Field(description="With no answer, the passages that come closest.")
    warnings: list[str]


class Passages(BaseModel):
    passages: list[Passage]
    warnings: list[str]


_Quoted = Quote | list[Quote] | list[dict[str, Quote | None]] | None


def _quoted(filled: Filled) -> _Quoted:
    if rows := rows_of(filled):
        return [{name: Quote.of_answer(cell) if cell else None for name, cell in row.items()} for row in rows]
    quotes = list(map(Quote.of_answer, listed(filled)))
    return quotes if isinstance(filled, list) else next(iter(quotes), None)


class Row(BaseModel):
    source: str | None
    fields: dict[str, _Quoted] = Field(description="A field is null if the document lacks it.")
    error: str | None = Field(description="Why the document could not be read.")
    warnings: list[str]
    check: dict[str, str] = Field(description="The fields that a person should look at, each with the reason.")
    checked: list[str] = Field(description="The fields that were copied from the examples.")

    @classmethod
    def of(cls, record: Record) -> Self:
        fields = {name: _quoted(each) for name, each in record.items()}
        source = record.source if record.source or record.id is None else str(record.id)
        error, warnings = record.error and encodable(record.error), list(map(encodable, record.warnings))
        marks: dict[str, Any] = {
            "check": {name: encodable(why) for name, why in record.check.items()},
            "checked": record.checked,
        }
        return cls(source=source and encodable(source), fields=fields, error=error, warnings=warnings, **marks)


class Table(BaseModel):
    rows: list[Row]
    documents: int = Field(description="How many documents there are in all.")
    next_start: int | None = Field(description="Call again with this as start, for the documents that are left.")
    report: str | None = Field(description="With examples: how often each field is right, and what to check next.")
    warnings: list[str] = Field(description="About the examples.")
