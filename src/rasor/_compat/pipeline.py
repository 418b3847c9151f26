"""A stand-in for the question-answering pipeline of transformers 4."""

import dataclasses
import os
from collections import UserList
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count, islice
from typing import Any

import msgspec

from rasor._compat.pipeline_inputs import Pair, is_columns, is_stream, pair_of, pairs_of
from rasor._compat.pipeline_source import LOADING_ARGUMENTS, Source, flattened, hub_access
from rasor._errors import RasorError, require_count, require_probability, warn_user
from rasor._reading.candidates import Search
from rasor._reading.decision import Decision, decide
from rasor._reading.locate import AnyScorer
from rasor._runtime.config import SubwordInputs
from rasor._runtime.tokens import SubwordSplitter
from rasor._text.words import widen_to_words

Result = dict[str, Any]

_CANDIDATES_AT_LEAST = 64


@dataclasses.dataclass(frozen=True)
class _Options:
    top_k: int = 1
    max_answer_len: int = 15
    max_seq_len: int | None = None
    doc_stride: int | None = None
    max_question_len: int | None = None
    handle_impossible_answer: bool = False
    align_to_words: bool = True
    batch_size: int | None = None  # how many questions to take from a generator at a time
    # transformers' options, which have no effect: windows are batched and padded in the way that suits the model.
    num_workers: int | None = None
    padding: object = None
    min_score: float | None = None  # rasor's own: results under it give way to the empty answer

    def updated(self, changes: Mapping[str, Any]) -> "_Options":
        changes = {"top_k" if name == "topk" else name: value for name, value in changes.items() if value is not None}
        known = [field.name for field in dataclasses.fields(self)]
        for name, value in changes.items():
            if name not in known:
                raise RasorError(f"the pipeline has no option {name}; it has {', '.join(known)}")
            if name in ("top_k", "max_answer_len", "max_seq_len", "max_question_len") or (
                name == "doc_stride" and value
            ):
                require_count(name, value)
        require_probability("min_score", changes.get("min_score"))
        return dataclasses.replace(self, **changes)


def pipeline(
    task: str | None = "question-answering",
    model: str | os.PathLike[str] | None = None,
    *,
    tokenizer: object = None,
    device: object = None,
    device_map: object = None,
    revision: str | None = None,
    framework: str | None = None,
    **defaults: Any,
) -> "_Pipeline":
    """Return a callable that takes and gives what transformers 4's question-answering pipeline did.

    `tokenizer` takes the place of a checkpoint's own. `device` -1 or "cpu" keeps the model off a GPU.
    """
    if task not in (None, "question-answering"):
        raise RasorError(f'rasor has no "{task}" pipeline; it only does "question-answering"')
    loading = flattened({name: defaults.pop(name) for name in LOADING_ARGUMENTS & defaults.keys()})
    options = _Options().updated(defaults)
    source = Source.of(model, tokenizer, revision, (device, device_map, loading.get("device_map")))
    return _Pipeline(source.open(hub_access(loading)), options, source)


def _open_again(source: dict[str, Any], defaults: dict[str, Any]) -> "_Pipeline":
    """Stored pickles name this function and its module."""
    return _Pipeline(Source(**source).open(), _Options(**defaults), Source(**source))


class _Pipeline:
    task = "question-answering"

    def __init__(
        self,
        scorer: AnyScorer,
        defaults: _Options,
        source: Source | None = None,
        warn: Callable[[str], None] = warn_user,
    ) -> None:
        self._scorer, self._defaults, self._source, self._warn = scorer, defaults, source, warn

    def __reduce__(self) -> tuple[Any, ...]:
        return _open_again, (vars(self._source), vars(self._defaults))

    def __call__(self, *inputs: Any, question: Any = None, context: Any = None, **changes: Any) -> Any:
        inputs += tuple(changes.pop(name) for name in ("X", "data") if name in changes)
        options = self._defaults.updated(changes)
        if is_stream(inputs):
            return _Stream(self._answer_lazily(map(pair_of, inputs[0]), options))
        results = self._answer(pairs_of(inputs, question, context), options)
        return results[0] if len(results) == 1 and not is_columns(inputs) else results

    def predict(self, X: Any) -> Any:
        return self(X)

    transform = predict

    def _answer(self, pairs: list[Pair], options: _Options) -> list[Result | list[Result]]:
        candidates = max(_CANDIDATES_AT_LEAST, 2 * options.top_k + 10)
        longest = options.max_answer_len
        search = Search(candidates, longest, overlap=True, max_tokens=longest, across_paragraphs=True)
        decisions = decide(self._scorer_for(options), ((asked, [text]) for asked, text in pairs), search, self._warn)
        return [_results(decision, text, options) for decision, (_, text) in zip(decisions, pairs, strict=True)]

    def _answer_lazily(self, pairs: Iterator[Pair], options: _Options) -> Iterator[Result | list[Result]]:
        """It reads no further ahead than one batch, since the generator may be waiting for these answers."""
        while batch := list(islice(pairs, max(options.batch_size or 1, 1))):
            yield from self._answer(batch, options)

    def _scorer_for(self, options: _Options) -> AnyScorer:
        config, splitter, skimmer = self._scorer.config, self._scorer.first.splitter, self._scorer.first.skimmer
        window = options.max_seq_len or config.window_tokens
        if isinstance(config.inputs, SubwordInputs) and isinstance(splitter, SubwordSplitter):
            window = min(window, config.inputs.longest)
            if not config.inputs.whole_words:
                splitter = splitter.by_token()
        shared = min(config.overlap_tokens, window // 2) if options.doc_stride is None else options.doc_stride
        if shared >= window or window < splitter.special_tokens + 4:
            raise RasorError(f"max_seq_len {window} leaves no room; make it larger, and doc_stride smaller than it")
        asked = min(options.max_question_len or config.max_question_tokens, (window - splitter.special_tokens) // 2)
        config = msgspec.structs.replace(config, window_tokens=window, overlap_tokens=shared, max_question_tokens=asked)
        if options.max_seq_len or options.doc_stride is not None:
            config, skimmer = msgspec.structs.replace(config, cut_tokens=0), None
        first = dataclasses.replace(self._scorer.first, config=config, splitter=splitter, skimmer=skimmer)
        return self._scorer.with_first(first)


class _Stream(UserList[Any]):
    """Results that are computed as a loop asks for them, as in transformers. Used as a list, it computes them all."""

    def __init__(self, results: Iterable[Any]) -> None:
        self._done: list[Any] = []
        self._waiting = iter(results)

    def __iter__(self) -> Iterator[Any]:
        for index in count():
            if index == len(self._done):
                self._done += islice(self._waiting, 1)
            if index >= len(self._done):
                return
            yield self._done[index]

    @property
    def data(self) -> list[Any]:  # type: ignore[override]
        self._done += self._waiting
        return self._done

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self.data,)


def _results(decision: Decision, text: str, options: _Options) -> Result | list[Result]:
    """As in transformers, spans with the same text in lower case pool their scores."""
    by_text: dict[str, Result] = {}
    for span in decision.best(allow_no_answer=False):
        start, end = widen_to_words(text, span.start, span.end) if options.align_to_words else (span.start, span.end)
        answer = text[start:end]
        result = by_text.setdefault(answer.lower(), {"score": 0.0, "start": start, "end": end, "answer": answer})
        result["score"] += span.probability
    results = sorted(by_text.values(), key=lambda result: -result["score"])
    results = [result for result in results if result["score"] >= (options.min_score or 0.0)]
    no_answer = {"score": decision.no_answer_probability, "start": 0, "end": 0, "answer": ""}
    if not results or (options.handle_impossible_answer and options.min_score is None and decision.abstains):
        results.insert(0, no_answer)
    elif options.handle_impossible_answer and no_answer["score"]:
        results.insert(max(1, sum(result["score"] > no_answer["score"] for result in results)), no_answer)
    results = results[: options.top_k]
    return results[0] if len(results) == 1 else results
