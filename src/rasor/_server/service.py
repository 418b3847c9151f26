"""The work behind the routes that ask and search. It knows nothing of HTTP, and runs on worker threads."""

from dataclasses import replace

from rasor._compat.pipeline import _Options, _Pipeline
from rasor._reading.reader import Reader
from rasor._search.collection import Collection, Options
from rasor._search.filters import Where
from rasor._search.store import Store
from rasor._server.documents import TooLarge, documents_of, sent_document
from rasor._server.replies import Answers, Excerpt, InferenceAnswer, Passages
from rasor._server.requests import Ask, AskFile, AskOptions, AskText, Inference, Search
from rasor._text.words import encodable

_MOST_CHARACTERS_READ_WHOLE = 1_000_000


def ask_text(reader: Reader, request: AskText, ocr: bool) -> Answers:
    warnings: list[str] = []
    return _ask(reader, Collection(documents_of(request.context, ocr, warnings)), request, request.where, warnings)


def ask_file(reader: Reader, content: bytes, request: AskFile, ocr: bool) -> Answers:
    warnings: list[str] = []
    return _ask(reader, Collection([sent_document(content, request.name, ocr, warnings)]), request, None, warnings)


def ask_index(reader: Reader, store: Store, request: Ask) -> Answers:
    return _ask(reader, Collection(store=store), request, request.where, [])


def _ask(
    reader: Reader, collection: Collection, request: AskOptions, where: Where | None, warnings: list[str]
) -> Answers:
    limits = request.top_k, request.allow_no_answer, request.max_answer_words, request.passages, request.min_score
    options = Options(*limits, request.all, where, request.as_typed)
    question, options = collection.as_read(request.question, options, warnings.append), replace(options, as_typed=True)
    found = collection.find(question, reader, options, warnings.append)
    excerpts = {(each.answer.document, each.passage.start): each.passage.text for each in found}
    limit = reader._scorer.config.max_question_tokens
    if len(reader._scorer.first.splitter.split(question)) > limit:
        warnings.append(f"the question was shortened to its first {limit} tokens")
    return Answers(
        answers=[each.answer for each in found],
        excerpts=[Excerpt(document=document, start=start, text=text) for (document, start), text in excerpts.items()],
        nearest=[] if found else collection.nearest(question, options),
        yes_no=options.wants_yes_or_no(question, reader),
        corrected=None if question == request.question else question,
        warnings=warnings,
    )


def search(store: Store | None, request: Search, ocr: bool) -> Passages:
    """`store` is None if the request brings its own documents."""
    warnings: list[str] = []
    collection = Collection(() if request.context is None else documents_of(request.context, ocr, warnings), store)
    options = Options(request.top_k, where=request.where, as_typed=request.as_typed)
    query = collection.as_read(request.query, options, warnings.append)
    passages = collection.search(query, replace(options, as_typed=True), warnings.append)
    return Passages(passages=passages, corrected=None if query == request.query else query, warnings=warnings)


def infer(reader: Reader, request: Inference) -> InferenceAnswer | list[InferenceAnswer]:
    question, context = request.inputs.question, encodable(request.inputs.context)
    if len(context) > _MOST_CHARACTERS_READ_WHOLE:
        raise TooLarge(f"the context has more than {_MOST_CHARACTERS_READ_WHOLE:,} characters; send it to /ask")
    options = _Options().updated(request.parameters.model_dump() if request.parameters else {})
    result = _Pipeline(reader._scorer, options)(question=question, context=context)
    answers = [InferenceAnswer(**each) for each in (result if isinstance(result, list) else [result])]
    return answers if options.top_k > 1 else answers[0]  # a list even of one, unlike the pipeline's
