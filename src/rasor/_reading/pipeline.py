"""A stand-in for the question-answering pipeline of transformers 4."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from rasor._errors import RasorError, require_count
from rasor._reading.candidates import Search
from rasor._reading.decision import Decision, decide
from rasor._reading.locate import find_model
from rasor._reading.scorer import ModelScorer, open_scorer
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
    # Accepted for old programs. Windows are always batched and padded in the way that suits the model.
    batch_size: int | None = None
    num_workers: int | None = None
    padding: object = None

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

    A model always reads with its own tokenizer. `device` -1 or "cpu" keeps it off a GPU.
    """
    if task not in (None, "question-answering"):
        raise RasorError(f'rasor has no "{task}" pipeline; it only does "question-answering"')
    model = getattr(model, "name_or_path", model)  # a model that transformers has already loaded
    if isinstance(model, str) and revision and "/" in model:
        model = f"{model}@{revision}"
    on_cpu = {str(device), str(device_map)} & {"-1", "cpu"}
    return _Pipeline(open_scorer(find_model(model), use_cuda=not on_cpu), _Options().updated(defaults))


class _Pipeline:
    def __init__(self, scorer: ModelScorer, defaults: _Options) -> None:
        self._scorer, self._defaults = scorer, defaults

    def __call__(self, *inputs: Any, question: Any = None, context: Any = None, **changes: Any) -> Any:
        inputs += tuple(changes.pop(name) for name in ("X", "data") if name in changes)
        options = self._defaults.updated(changes)
        pairs = _pairs(inputs, question, context)
        candidates = max(_CANDIDATES_AT_LEAST, 2 * options.top_k + 10)
        longest = options.max_answer_len
        search = Search(candidates, longest, overlap=True, max_tokens=longest, across_paragraphs=True)
        decisions = decide(self._scorer_for(options), ((asked, [text]) for asked, text in pairs), search)
        results = [_results(decision, text, options) for decision, (_, text) in zip(decisions, pairs, strict=True)]
        return results[0] if len(results) == 1 else results

    def _scorer_for(self, options: _Options) -> ModelScorer:
        config, splitter = self._scorer.config, self._scorer.splitter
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
            config = msgspec.structs.replace(config, cut_tokens=0)
        return ModelScorer(config, splitter, self._scorer.network)


def _pairs(inputs: tuple[Any, ...], question: Any, context: Any) -> list[tuple[str, str]]:
    if len(inputs) == 2 and not isinstance(inputs[0], Mapping):
        (question, context), inputs = inputs, ()
    elif len(inputs) == 1 and isinstance(inputs[0], str) and question is None:
        question, inputs = inputs[0], ()
    if inputs:
        rows = inputs[0] if isinstance(inputs[0], Iterable) and not isinstance(inputs[0], Mapping) else inputs
        pairs = [_pair(row) for row in rows]
    elif isinstance(question, list | tuple):
        contexts = context if isinstance(context, list | tuple) else [context] * len(question)
        if len(contexts) != len(question):
            raise RasorError(f"there are {len(question)} questions and {len(contexts)} contexts; give equally many")
        pairs = list(zip(question, contexts, strict=True))
    else:
        pairs = [(question, context)]
    for pair in pairs:
        for name, text in zip(("question", "context"), pair, strict=True):
            if not isinstance(text, str) or not text:
                raise RasorError(f"`{name}` cannot be empty or None; give a string")
    return pairs


def _pair(row: Any) -> tuple[str, str]:
    if not isinstance(row, Mapping):
        raise RasorError(f'give each input as a dict with "question" and "context", not as {type(row).__name__}')
    return row["question"], row["context"]


def _results(decision: Decision, text: str, options: _Options) -> Result | list[Result]:
    """As in transformers, spans with the same text in lower case pool their scores."""
    by_text: dict[str, Result] = {}
    for span in decision.best(allow_no_answer=False):
        start, end = widen_to_words(text, span.start, span.end) if options.align_to_words else (span.start, span.end)
        answer = text[start:end]
        result = by_text.setdefault(answer.lower(), {"score": 0.0, "start": start, "end": end, "answer": answer})
        result["score"] += span.probability
    results = sorted(by_text.values(), key=lambda result: -result["score"])
    no_answer = {"score": decision.no_answer_probability, "start": 0, "end": 0, "answer": ""}
    if not results or (options.handle_impossible_answer and decision.abstains):
        results.insert(0, no_answer)
    elif options.handle_impossible_answer and no_answer["score"]:
        results.insert(max(1, sum(result["score"] > no_answer["score"] for result in results)), no_answer)
    results = results[: options.top_k]
    return results[0] if len(results) == 1 else results
