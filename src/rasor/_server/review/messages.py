"""The page's requests, and the replies to them. Lists keep an order that a JavaScript object would not."""

from typing import Annotated

from pydantic import BaseModel, Field

from rasor._fields.report import Accuracy
from rasor._reading.answers import Answer
from rasor._server.replies import ShownDocument
from rasor._server.requests import MOST_DOCUMENTS, Fields, FileName, Near

Name = Annotated[str, Field(max_length=2000)]
Words = Annotated[str, Field(max_length=100_000)]


class AtDesk(BaseModel):
    desk: str = Field(min_length=16, max_length=100)


class Forget(AtDesk):
    documents: list[Name] | None = None  # None: all


class OfDocument(AtDesk):
    document: Name


class Add(OfDocument):
    name: FileName
    for_table: bool = False  # and not for someone who waits to see it


class Show(OfDocument):
    near: Near = 0


class OfPage(OfDocument):
    page: int = Field(ge=1)
    width: int = Field(1000, ge=50, le=4000)  # of its picture, in pixels


class Checked(BaseModel):
    document: Name
    fields: dict[str, list[Words | dict[str, Words]]]  # each value as `Answer.value` gave it


class Fill(AtDesk):
    fields: Fields
    examples: list[Checked] = Field(max_length=MOST_DOCUMENTS)
    documents: list[Name] = Field(max_length=MOST_DOCUMENTS)


class OfCell(OfDocument):
    fields: Fields
    name: str


class Correct(OfDocument):
    fields: Fields  # just the one
    typed: Words | None = None
    selected: tuple[int, int] | None = None


class Cell(BaseModel):
    answers: list[Answer]
    places: list[tuple[int, int]] = []  # of line items: each answer's row and column, by their numbers
    check: str


class Row(BaseModel):
    error: str | None
    warnings: list[str]
    cells: list[Cell]


class Progress(BaseModel):
    accuracy: list[Accuracy | None] = []
    check_next: list[tuple[str, str]] = []
    warnings: list[str] = []


class Shown(ShownDocument):
    page_sizes: list[tuple[float, float]]  # empty if its pages cannot be drawn
