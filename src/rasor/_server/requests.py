"""The bodies and queries of requests. Their descriptions make the OpenAPI document."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    Base64Bytes,
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    model_validator,
)

from rasor._server.replies import FilledRecord

MOST_DOCUMENTS = 1000

Question = Annotated[str, Field(max_length=20_000, description="In English.")]
Text = Annotated[str, Field(description="The text to read.")]
FileName = Annotated[
    str, Field(max_length=1000, description="Its ending says what kind of file it is. Nothing is opened.")
]
Where = Annotated[
    dict[str, Any] | None,
    Field(description="Keep to the documents with these values in their metadata, or under the keys id and path."),
]
AsTyped = Annotated[bool, Field(description="Do not correct a misspelt word.")]
Fields = Annotated[
    dict[str, str | dict[str, Any]],
    Field(
        description="Each name with its question, or with an object that has the keys question, type and many, or rows."
    ),
]
FieldMinScore = Annotated[float | None, Field(ge=0, le=1, description="Leave a field empty under this score.")]
MaxError = Annotated[
    float | None, Field(gt=0, lt=1, description="Flag cells until at most this share of the others is wrong.")
]
LessonsName = Annotated[str | None, Field(description="What /learn gave, for the same fields.")]
Typed = Annotated[StrictStr, Field(max_length=100_000)] | StrictInt | StrictFloat | StrictBool
Near = Annotated[int, Field(ge=0, description="Of a very long document, give the blocks around this offset.")]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt option must not pass for the default


class AskOptions(_Request):
    question: Question
    top_k: int = Field(1, ge=1, le=50, description="The most answers to return.")
    allow_no_answer: bool = Field(True, description="Return no answer, rather than an unlikely one.")
    max_answer_words: int | None = Field(None, ge=1, le=100, description="Default: the model's limit.")
    passages: int | None = Field(None, ge=1, le=200, description="Of a long text, read this many of the best passages.")
    min_score: float | None = Field(None, ge=0, le=1, description="Return only answers with at least this score.")
    all: bool = Field(False, description="Return every item of a list answer, in text order.")
    as_typed: AsTyped = False

    @model_validator(mode="after")
    def _has_one_threshold(self) -> Self:
        if self.min_score is not None and not self.allow_no_answer:
            raise ValueError("min_score withholds answers, and allow_no_answer=false forbids that; leave one out")
        if self.all and (self.top_k != 1 or not self.allow_no_answer):
            raise ValueError("all decides how many answers there are, as top_k and allow_no_answer do; leave one out")
        return self


class GivenDocument(_Request):
    text: Text
    id: StrictStr | StrictInt | None = Field(None, description="Yours. It comes back with each answer.")
    metadata: dict[str, Any] | None = Field(None, description="Yours. It comes back with each answer.")

    @model_validator(mode="after")
    def _can_be_sent_back(self) -> Self:
        try:
            self.model_dump_json(exclude={"text"})
        except ValueError:
            raise ValueError("the id or metadata is not valid Unicode, or is nested too deeply") from None
        return self


class GivenFile(_Request):
    name: FileName
    content: Base64Bytes = Field(description="The file's bytes, in Base64.")


Given = Text | GivenDocument | GivenFile
Context = Given | Annotated[list[Given], Field(max_length=MOST_DOCUMENTS)]


class AskText(AskOptions):
    context: Context = Field(description="What to read. A list is asked as a whole, like a folder.")
    where: Where = None


class AskFile(AskOptions):
    name: FileName


class Ask(AskOptions):
    where: Where = None


class Search(_Request):
    query: Question
    top_k: int = Field(5, ge=1, le=200, description="The most passages to return.")
    context: Context | None = Field(None, description="What to search. Default: the server's index.")
    where: Where = None
    as_typed: AsTyped = False


class TagText(_Request):
    text: Text


class TagFile(_Request):
    name: FileName


class ReadText(_Request):
    context: Text
    near: Near = 0


class ReadFile(_Request):
    name: FileName
    near: Near = 0


class ReadIndex(_Request):
    document: int = Field(ge=0, description="Its number, as in an answer. A rebuild of the index may change it.")
    near: Near = 0


class GivenExample(_Request):
    document: Given = Field(description="A document that a person has checked.")
    fields: dict[str, Typed | list[Typed] | list[dict[str, Typed | None]] | None] = Field(
        description="Each checked field with its value, in any spelling, or null if the document has none."
    )


Examples = Annotated[list[GivenExample], Field(max_length=MOST_DOCUMENTS)]


class Learn(_Request):
    fields: Fields
    examples: Examples = Field(description="The checked documents. One with no fields withdraws an earlier one.")
    max_error: MaxError = None
    lessons: str | None = Field(None, description="From an earlier /learn, whose examples count too.")


class Lessons(_Request):
    lessons: str = Field(description="What /learn gave.")


class Extract(_Request):
    fields: Fields
    documents: list[Given] = Field(max_length=MOST_DOCUMENTS, description="Each gives a record.")
    min_score: FieldMinScore = None
    examples: Examples | None = Field(None, description="Checked documents to learn from, for this request only.")
    max_error: MaxError = None
    lessons: LessonsName = None

    @model_validator(mode="after")
    def _has_one_teacher(self) -> Self:
        if self.examples is not None and self.lessons:
            raise ValueError("lessons take the place of examples; leave one out, or add the examples with /learn")
        return self


class ExtractFile(_Request):
    fields: str = Field(description="The JSON object that /extract takes as its fields.")
    name: FileName
    min_score: FieldMinScore = None
    lessons: LessonsName = None


class Table(_Request):
    fields: Fields
    records: list[FilledRecord] = Field(description="As /extract gave them, or corrected. Each makes a row.")
    format: Literal["csv", "xlsx"] = Field("csv", description="Of the file that comes back.")
    sheet: str | None = Field(
        None, description="A CSV file holds one table. Name a field with rows for its rows, or give '' for the others."
    )


class Inputs(_Request):
    question: Question
    context: Text


class Parameters(_Request):
    top_k: int | None = Field(None, ge=1, le=50, description="The most answers to return.")
    max_answer_len: int | None = Field(None, ge=1, le=200, description="The most tokens in an answer.")
    max_seq_len: int | None = Field(None, ge=32, le=4096, description="The most tokens in a window.")
    doc_stride: int | None = Field(None, ge=0, description="How many tokens two windows share.")
    max_question_len: int | None = Field(None, ge=1, description="The most tokens of the question that are read.")
    handle_impossible_answer: bool | None = Field(None, description="Let an empty answer stand for no answer.")
    align_to_words: bool | None = Field(None, description="Answer with whole words.")
    min_score: float | None = Field(None, ge=0, le=1, description="Return only answers with at least this score.")
    batch_size: int | None = Field(None, description="Accepted, and not used.")


class Inference(_Request):
    inputs: Inputs = Field(description="The question and its text.")
    parameters: Parameters | None = Field(None, description="As for the transformers pipeline.")
    options: dict[str, object] | None = Field(None, description="Accepted for older clients, and not used.")
