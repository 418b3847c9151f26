"""The work behind each route. It knows nothing of HTTP, and runs on worker threads."""

from collections.abc import Sequence
from typing import Any

import msgspec

from rasor._documents.file import File
from rasor._documents.read import extract
from rasor._errors import RasorError, first_line
from rasor._fields.extraction import Extractor
from rasor._fields.fields import Field, read_fields
from rasor._fields.records import Record
from rasor._reading.pipeline import _Options, _Pipeline
from rasor._reading.reader import Reader
from rasor._search.collection import Collection, Options
from rasor._server.messages import (
    Answers,
    Ask,
    AskFile,
    Excerpt,
    Extract,
    ExtractFile,
    FilledRecord,
    GivenDocument,
    Inference,
    InferenceAnswer,
    Records,
)
from rasor._text.document import Document
from rasor._text.words import encodable

_MOST_CHARACTERS_READ_WHOLE = 1_000_000
_MOST_CHARACTERS_EXTRACTED = 10_000_000  # times the number of fields
_CHARACTERS_A_WINDOW = 100  # what even the shortest document costs
_MOST_UNPACKED_BYTES = 100 * 2**20


class TooLarge(RasorError):
    pass


def ask(reader: Reader, collection: Collection, request: Ask, warnings: Sequence[str] = ()) -> Answers:
    options = Options(
        request.top_k,
        request.allow_no_answer,
        request.max_answer_words,
        request.passages,
        request.min_score,
        request.all,
    )
    warnings = list(warnings)
    found = collection.find(request.question, reader, options, warnings.append)
    excerpts = {(each.answer.document, each.passage.start): each.passage.text for each in found}
    limit = reader._scorer.config.max_question_tokens
    if len(reader._scorer.first.splitter.split(request.question)) > limit:
        warnings.append(f"the question was shortened to its first {limit} tokens")
    return Answers(
        answers=[each.answer for each in found],
        excerpts=[Excerpt(document=document, start=start, text=text) for (document, start), text in excerpts.items()],
        warnings=warnings,
    )


def _given_document(context: str | GivenDocument) -> Document:
    given = GivenDocument.model_construct(text=context) if isinstance(context, str) else context
    return Document(encodable(given.text), id=given.id, metadata=given.metadata)


def _sent_document(content: bytes, name: str, ocr: bool, warnings: list[str]) -> Document:
    if name.lower().endswith(".gz"):
        raise RasorError(f"{name} is gzipped; unpack it first")
    return extract(File(content, name, ocr=ocr, warn=warnings.append, limit=_MOST_UNPACKED_BYTES))


def ask_text(reader: Reader, context: str | GivenDocument, request: Ask) -> Answers:
    return ask(reader, Collection([_given_document(context)]), request)


def ask_file(reader: Reader, content: bytes, request: AskFile, ocr: bool) -> Answers:
    warnings: list[str] = []
    return ask(reader, Collection([_sent_document(content, request.name, ocr, warnings)]), request, warnings)


def extract_texts(reader: Reader, request: Extract) -> Records:
    documents = [_given_document(each) for each in request.documents]
    return _records(reader, read_fields(request.fields), documents, request.min_score)


def extract_file(reader: Reader, content: bytes, request: ExtractFile, ocr: bool) -> Records:
    try:
        fields = read_fields(msgspec.json.decode(request.fields, type=dict[str, Any]))
    except (msgspec.DecodeError, RecursionError) as error:
        raise RasorError(f"fields is not a JSON object ({first_line(error)}); send it as for /extract") from error
    warnings: list[str] = []
    reply = _records(reader, fields, [_sent_document(content, request.name, ocr, warnings)], request.min_score)
    reply.records[0].warnings[:0] = warnings
    return reply


def _records(reader: Reader, fields: list[Field], documents: list[Document], min_score: float | None) -> Records:
    if len(fields) * sum(len(each.text) + _CHARACTERS_A_WINDOW for each in documents) > _MOST_CHARACTERS_EXTRACTED:
        limit = f"{_MOST_CHARACTERS_EXTRACTED:,}"
        raise TooLarge(f"the characters times the fields come to over {limit}; send fewer documents or fields at once")
    return Records(records=list(map(_filled, Extractor(fields, reader, min_score, warn=None).records(documents))))


def _filled(record: Record) -> FilledRecord:
    about = {name: getattr(record, name) for name in ("source", "id", "metadata", "error", "warnings")}
    return FilledRecord(**about, fields=dict(record))


def infer(reader: Reader, request: Inference) -> InferenceAnswer | list[InferenceAnswer]:
    question, context = request.inputs.question, encodable(request.inputs.context)
    if len(context) > _MOST_CHARACTERS_READ_WHOLE:
        raise TooLarge(f"the context has more than {_MOST_CHARACTERS_READ_WHOLE:,} characters; send it to /ask")
    options = _Options().updated(request.parameters.model_dump() if request.parameters else {})
    result = _Pipeline(reader._scorer, options)(question=question, context=context)
    answers = [InferenceAnswer(**each) for each in (result if isinstance(result, list) else [result])]
    return answers if options.top_k > 1 else answers[0]  # a list even of one, unlike the pipeline's
