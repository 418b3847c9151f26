"""What a model made of one question: its likeliest spans, and its attention where it has masks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rasor._data.documents import Document
from rasor._data.words import word_offsets
from rasor._errors import RasorError
from rasor._reading.decoding import Search, Span
from rasor._reading.engine import Engine
from rasor._reading.tokens import Tokens
from rasor._reading.windows import cut_windows, encodable, passage_room, split_blocks

_SPANS = 10_000  # any other has a probability below 1 in 10,000


class Explanation(NamedTuple):
    """Offsets refer to `text`, the whole document."""

    question: str
    text: str
    spans: list[Span]  # the raw ranking
    no_answer_probability: float | None  # None: not trained to abstain
    question_words: list[str]
    words: np.ndarray  # [words, 2]: offsets in the window that scored the best span
    alignment: np.ndarray | None  # [words, question words]: equation 7
    question_attention: np.ndarray | None  # [question words]: equation 11


def explain_answer(engine: Engine, question: str, document: Document) -> Explanation:
    starts, texts = zip(*((start, document.text[start:end]) for start, end in document._parts()), strict=True)
    [ranking] = engine.rank([(question, texts)], Search(_SPANS, engine.config.max_answer_words, overlap=True))
    spans = ranking.best(allow_no_answer=False)
    if not spans:
        raise RasorError("the model finds no span in this text; give a text with at least one word")
    best, question = spans[0], question.strip()
    asked = engine.splitter.split(encodable(question))[: engine.config.max_question_tokens]
    window = next(_windows_scoring(best, texts[best.document], asked, engine))
    attention = getattr(engine.network, "attention", None)
    masks = attention(engine.splitter.inputs([(asked, window)]) | {"width": np.array(1, np.int64)}) if attention else {}
    first, last = window.starts[0], window.ends[-1]
    words = (
        np.column_stack([window.starts, window.ends])
        if "alignment" in masks
        else first + word_offsets(texts[best.document][first:last])
    )
    return Explanation(
        question,
        document.text,
        [
            span._replace(start=span.start + starts[span.document], end=span.end + starts[span.document])
            for span in spans
        ],
        ranking.no_answer_probability if engine.config.abstention else None,
        [question[start:end] for start, end in zip(asked.starts, asked.ends, strict=True)],
        words + starts[best.document],
        *(masks[name][0] if name in masks else None for name in ("alignment", "question_attention")),
    )


def _windows_scoring(span: Span, text: str, question: Tokens, engine: Engine) -> Iterator[Tokens]:
    room = passage_room(engine.config, engine.splitter, question, engine.config.max_answer_words)
    for window in cut_windows(split_blocks(text, engine.splitter), room):
        tokens = window.tokens
        firsts = np.flatnonzero(tokens.opens & (tokens.starts == span.start))
        lasts = np.flatnonzero(tokens.closes & (tokens.ends == span.end))
        if window.owns(firsts[:, None], lasts + 1).any():
            yield tokens


def span_probabilities(spans: list[Span], words: np.ndarray, longest: int) -> np.ndarray:
    """`[first word, length - 1]` for the spans that start and end on these words; 0 for any other."""
    firsts, lasts = ({offset: index for index, offset in enumerate(side)} for side in words.T.tolist())
    table = np.zeros((len(words), longest))
    for span in spans:
        if span.start in firsts and span.end in lasts and lasts[span.end] - firsts[span.start] < longest:
            table[firsts[span.start], lasts[span.end] - firsts[span.start]] += span.probability
    return table
