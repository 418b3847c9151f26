"""The work behind each route. It knows nothing of HTTP, and runs on worker threads."""

from collections.abc import Sequence

from rasor._documents.file import File
from rasor._documents.read import extract
from rasor._errors import RasorError
from rasor._reading.pipeline import _Options, _Pipeline
from rasor._reading.reader import Reader
from rasor._search.collection import Collection, Options
from rasor._server.messages import Answers, Ask, AskFile, Excerpt, GivenDocument, Inference, InferenceAnswer
from rasor._text.document import Document
from rasor._text.words import encodable

_MOST_CHARACTERS_READ_WHOLE = 1_000_000
_MOST_UNPACKED_BYTES = 100 * 2**20


class TooLarge(RasorError):
    pass


def ask(reader: Reader, collection: Collection, request: Ask, warnings: Sequence[str] = ()) -> Answers:
    options = Options(
        request.top_k, request.allow_no_answer, request.max_answer_words, request.passages, request.min_score
    )
    warnings = list(warnings)
    found = collection.find(request.question, reader, options, warnings.append)
    excerpts = {(each.answer.document, each.passage.start): each.passage.text for each in found}
    limit = reader._scorer.config.max_question_tokens
    if len(reader._scorer.splitter.split(request.question)) > limit:
        warnings.append(f"the question was shortened to its first {limit} tokens")
    return Answers(
        answers=[each.answer for each in found],
        excerpts=[Excerpt(document=document, start=start, text=text) for (document, start), text in excerpts.items()],
        warnings=warnings,
    )


def ask_text(reader: Reader, context: str | GivenDocument, request: Ask) -> Answers:
    given = GivenDocument.model_construct(text=context) if isinstance(context, str) else context
    return ask(reader, Collection([Document(encodable(given.text), id=given.id, metadata=given.metadata)]), request)


def ask_file(reader: Reader, content: bytes, request: AskFile, ocr: bool) -> Answers:
    if request.name.lower().endswith(".gz"):
        raise RasorError(f"{request.name} is gzipped; unpack it first")
    warnings: list[str] = []
    document = extract(File(content, request.name, ocr=ocr, warn=warnings.append, limit=_MOST_UNPACKED_BYTES))
    return ask(reader, Collection([document]), request, warnings)


def infer(reader: Reader, request: Inference) -> InferenceAnswer | list[InferenceAnswer]:
    question, context = request.inputs.question, encodable(request.inputs.context)
    if len(context) > _MOST_CHARACTERS_READ_WHOLE:
        raise TooLarge(f"the context has more than {_MOST_CHARACTERS_READ_WHOLE:,} characters; send it to /ask")
    options = _Options().updated(request.parameters.model_dump() if request.parameters else {})
    result = _Pipeline(reader._scorer, options)(question=question, context=context)
    answers = [InferenceAnswer(**each) for each in (result if isinstance(result, list) else [result])]
    return answers if options.top_k > 1 else answers[0]  # a list even of one, unlike the pipeline's
