"""What a model made of one question: its likeliest spans, and its attention where it has masks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rasor._errors import RasorError
from rasor._reading.candidates import Search
from rasor._reading.decision import Span, decide
from rasor._reading.scorer import ModelScorer
from rasor._reading.span_table import passage_room
from rasor._runtime.tokens import Tokens
from rasor._runtime.windows import cut_windows, split_blocks
from rasor._text.document import Document
from rasor._text.passages import whole_parts
from rasor._text.words import encodable, word_offsets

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


def explain_answer(scorer: ModelScorer, question: str, document: Document) -> Explanation:
    starts, texts = zip(*((part.start, part.text) for part in whole_parts(document)), strict=True)
    [decision] = decide(scorer, [(question, texts)], Search(_SPANS, scorer.config.max_answer_words, overlap=True))
    spans = decision.best(allow_no_answer=False)
    if not spans:
        raise RasorError("the model finds no span in this text; give a text with at least one word")
    best, question = spans[0], question.strip()
    asked = scorer.splitter.split(encodable(question))[: scorer.config.max_question_tokens]
    window = next(_windows_scoring(best, texts[best.document], asked, scorer))
    attention = getattr(scorer.network, "attention", None)
    masks = attention(scorer.splitter.inputs([(asked, window)]) | {"width": np.array(1, np.int64)}) if attention else {}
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
        decision.no_answer_probability if scorer.config.abstention else None,
        [question[start:end] for start, end in zip(asked.starts, asked.ends, strict=True)],
        words + starts[best.document],
        *(masks[name][0] if name in masks else None for name in ("alignment", "question_attention")),
    )


def _windows_scoring(span: Span, text: str, question: Tokens, scorer: ModelScorer) -> Iterator[Tokens]:
    room = passage_room(scorer.config, scorer.splitter, question, scorer.config.max_answer_words)
    for window in cut_windows(split_blocks(text, scorer.splitter), room):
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
