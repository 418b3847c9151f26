"""The bodies of replies. Their descriptions make the OpenAPI document."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from rasor._fields.report import Report
from rasor._reading.answers import Answer, Hit
from rasor._tagging.entities import TextEntity
from rasor._text.words import encodable

# An indexed file's name may hold bytes that are not UTF-8, which JSON cannot carry.
_NAMED_IN_UTF8 = AfterValidator(lambda found: replace(found, source=found.source and encodable(found.source)))
Warnings = Annotated[list[str], Field(description="What was corrected, shortened or left out, or is not in English.")]
Corrected = Annotated[str | None, Field(description="The question as it was read, if its spelling was corrected.")]

# For the objects below whose fields say nothing of their own. Most are the library's dataclasses.
SHARED_DESCRIPTIONS = {
    "text": "The document's own words, from start to end.",
    "type": "The kind of entity, as the training data named it.",
    "confidence": "An entity's: the probability of exactly this span and type. A report's: that of its figures.",
    "start": "Where it begins in the document, in Unicode code points.",
    "end": "Where it ends. The character at this offset is not part of it.",
    "score": "From 0 to 1. An answer's is the chance that it is right. A passage's is its share of the match.",
    "sentence": "The sentence, or the table's row, that holds the answer.",
    "document": "The document's number in the request or in the index, from 0.",
    "source": "The file's name or path, if there is one.",
    "page": "Of a PDF or a picture, from 1.",
    "line": "Of a text file, from 1.",
    "section": "The headings that it stands under, outermost first.",
    "sheet": "The name of a spreadsheet's sheet.",
    "cell": "An address in a spreadsheet, such as B3.",
    "slide": "From 1.",
    "boxes": "Around each of its lines, if the file has pages: [page, left, top, right, bottom]. "
    "In points from the top left of the page as it is shown, or in a picture's pixels.",
    "id": "The document's, as you gave it.",
    "metadata": "The document's, as you gave it.",
    "value": "What a typed field's text means. A date or an amount is a text, such as 2030-03-31 or 1850.50. "
    "Yes is true, and no is false; the text is then the evidence.",
    "accuracy": "By field. It is null for one with no checked cell.",
    "check_next": "The documents whose checking would teach the most, each with the reason.",
    "max_error": "The largest share of the filled, unflagged cells that may be wrong.",
    "checked": "How many of the field's cells were checked.",
    "right": "How many of them the other examples teach rasor to fill rightly.",
    "right_untaught": "How many of them it fills rightly without examples.",
    "low": "The lower end of the interval of the share that is right.",
    "high": "Its upper end.",
    "threshold": "The least score that keeps max_error. It is null if nothing is promised.",
    "more_needed": "About how many more checked documents would prove max_error, if more can.",
    "aside": "Such as comment or quoted mail, if the answer is not in the document's own text.",
    "flag": "Why a typed field's text has no value, as when a date can be read in two ways.",
}


class Excerpt(BaseModel):
    document: int
    start: int
    text: str = Field(description="A passage that holds an answer.")


class Answers(BaseModel):
    answers: list[Annotated[Answer, _NAMED_IN_UTF8]] = Field(
        description="Best first. Empty if the model finds no answer."
    )
    excerpts: list[Excerpt] = Field(description="The text around the answers.")
    nearest: list[Annotated[Hit, _NAMED_IN_UTF8]] = Field(
        description="If there is no answer, the passages that match the question best."
    )
    yes_no: bool = Field(False, description="Whether it is a yes-or-no question. No answer then means not stated.")
    corrected: Corrected
    warnings: Warnings


class Passages(BaseModel):
    passages: list[Annotated[Hit, _NAMED_IN_UTF8]] = Field(description="Best first.")
    corrected: Corrected
    warnings: Warnings


class FilledRecord(BaseModel):
    source: str | None = None
    id: str | int | None = None
    metadata: dict[str, Any] | None = None
    error: str | None = Field(None, description="Why the document could not be read.")
    warnings: Warnings = []
    fields: dict[str, Answer | list[Answer] | list[dict[str, Answer | None]] | None] = Field(
        description="By name. A field with many has a list, and one with rows has an object for each row."
    )
    check: dict[str, str] | None = Field(
        None, description="The fields that need a look, each with the reason. Without it, /table goes by the scores."
    )
    checked: list[str] = Field([], description="The fields that a person has checked.")


class Records(BaseModel):
    records: list[FilledRecord] = Field(description="One for each document, in order.")
    report: Report | None = Field(default=None, description="What the request's examples say of each field.")
    warnings: list[str] = Field(default=[], description="About the request's examples.")


class Learned(BaseModel):
    lessons: str = Field(description="Give this to /extract or /extract/file, with the same fields.")
    report: Report | None = Field(description="What the examples say of each field.")
    warnings: list[str] = Field(description="About the examples, such as a value that its document does not state.")


class CheckedFields(BaseModel):
    fields: dict[str, dict[str, Any]] = Field(description="As /extract takes them.")


class Entities(BaseModel):
    entities: list[TextEntity] = Field(description="In the order of the text.")
    warnings: Warnings


class ShownBlock(BaseModel):
    kind: str = Field(description="heading, paragraph, item, note, label, value or cell.")
    start: int
    end: int
    section: tuple[str, ...]
    sheet: str | None
    cell: str | None
    slide: int | None
    row: int | None = Field(description="The offset at which its table row, or its field of a form, starts.")
    columns: tuple[int, int] | None = Field(description="The first that a cell fills, and the one after its last.")
    has_headings: bool = Field(description="Whether a cell stands under the headings of a column.")


class ShownDocument(BaseModel):
    source: str | None
    text: str = Field(description="All of it. An answer's offsets count its code points.")
    blocks: list[ShownBlock] = Field(description="Its structure, in order: at most 20,000 blocks.")
    pages: list[tuple[int, int]] = Field(description="Offsets, each with the page from there on; 0 for none.")
    warnings: Warnings


class InferenceAnswer(BaseModel):
    answer: str = Field(description="The quoted words.")
    score: float
    start: int
    end: int


class Health(BaseModel):
    status: str = Field(description="Always ok.")
    index: bool = Field(description="Whether the server has an index.")


class Refusal(BaseModel):
    error: str = Field(description="The cause and the cure.")
