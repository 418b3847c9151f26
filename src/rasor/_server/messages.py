"""The bodies of requests and replies. Their descriptions make the OpenAPI document."""

import json
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr, model_validator

from rasor._reading.answers import Answer

Question = Annotated[str, Field(max_length=20_000, examples=["Who wrote the manual?"])]
Context = Annotated[str, Field(description="The text to read.", examples=["Mara wrote the manual in May."])]
FileName = Annotated[
    str, Field(max_length=255, description="Its ending says what kind of file the body is. Nothing is opened.")
]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt option must not pass for the default


class Ask(_Request):
    question: Question
    top_k: int = Field(1, ge=1, le=50, description="The most answers to return.")
    allow_no_answer: bool = Field(True, description="Return no answer, rather than an unlikely one.")
    max_answer_words: int | None = Field(None, ge=1, le=100, description="Default: the model's limit.")
    passages: int | None = Field(None, ge=1, le=200, description="Of a long text, read this many of the best passages.")
    min_score: float | None = Field(None, ge=0, le=1, description="Return only answers with at least this score.")
    all: bool = Field(False, description="Return every item of a list answer, in text order.")

    @model_validator(mode="after")
    def _has_one_threshold(self) -> Self:
        if self.min_score is not None and not self.allow_no_answer:
            raise ValueError("min_score withholds answers, and allow_no_answer=false forbids that; leave one out")
        if self.all and (self.top_k != 1 or not self.allow_no_answer):
            raise ValueError("all decides how many answers there are, as top_k and allow_no_answer do; leave one out")
        return self


class GivenDocument(_Request):
    text: Context
    id: StrictStr | StrictInt | None = Field(None, description="Yours. It comes back with each answer.")
    metadata: dict[str, Any] | None = Field(None, description="Yours. It comes back with each answer.")

    @model_validator(mode="after")
    def _can_be_sent_back(self) -> Self:
        try:
            self.model_dump_json(exclude={"text"})
        except ValueError:
            raise ValueError("the id or metadata is not valid Unicode, or is nested too deeply") from None
        return self


class AskText(Ask):
    context: Context | GivenDocument


class AskFile(Ask):
    name: FileName


_FIELDS = "Each name with its question, or with an object that has the keys question, type and many."
_EXAMPLE = {"author": "Who wrote the manual?", "written": {"question": "When was it written?", "type": "date"}}


class Extract(_Request):
    fields: dict[str, str | dict[str, Any]] = Field(description=_FIELDS, examples=[_EXAMPLE])
    documents: list[Context | GivenDocument] = Field(
        max_length=1000, description="Each gives a record.", examples=[["Mara wrote the manual on 4 May 2030."]]
    )
    min_score: float | None = Field(None, ge=0, le=1, description="Leave a field empty under this score.")


class ExtractFile(_Request):
    fields: str = Field(description=f"A JSON object. {_FIELDS}", examples=[json.dumps(_EXAMPLE)])
    name: FileName
    min_score: float | None = Field(None, ge=0, le=1, description="Leave a field empty under this score.")


class FilledRecord(BaseModel):
    source: str | None
    id: str | int | None
    metadata: dict[str, Any] | None
    error: str | None = Field(description="Why the document could not be read.")
    warnings: list[str]
    fields: dict[str, Answer | list[Answer] | None] = Field(description="Dates and amounts have a text as their value.")


class Records(BaseModel):
    records: list[FilledRecord] = Field(description="One for each document, in order.")


class Excerpt(BaseModel):
    document: int = Field(description="As in the answers that it holds.")
    start: int = Field(description="Where the text begins in that document.")
    text: str


class Answers(BaseModel):
    answers: list[Answer] = Field(description="Best first. Offsets count Unicode code points.")
    excerpts: list[Excerpt] = Field(description="The text around the answers.")
    warnings: list[str] = Field(description="What was shortened or left out, or is in another language.")


class Inputs(_Request):
    question: Question
    context: Context


class Parameters(_Request):
    top_k: int | None = Field(None, ge=1, le=50)
    max_answer_len: int | None = Field(None, ge=1, le=200)
    max_seq_len: int | None = Field(None, ge=32, le=4096)
    doc_stride: int | None = Field(None, ge=0)
    max_question_len: int | None = Field(None, ge=1)
    handle_impossible_answer: bool | None = None
    align_to_words: bool | None = None
    min_score: float | None = Field(None, ge=0, le=1)
    batch_size: int | None = Field(None, description="Accepted, and not used.")


class Inference(_Request):
    inputs: Inputs
    parameters: Parameters | None = None
    options: dict[str, object] | None = Field(None, description="Accepted for older clients, and not used.")


class InferenceAnswer(BaseModel):
    answer: str
    score: float
    start: int
    end: int


class Health(BaseModel):
    status: str = Field(examples=["ok"])
    index: bool = Field(description="Whether the server has an index.")


class Refusal(BaseModel):
    error: str = Field(description="The cause and the cure.")
