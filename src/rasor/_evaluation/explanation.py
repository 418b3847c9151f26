"""What a model made of one question: its likeliest spans, and its attention where it has masks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rasor._document.document import Document
from rasor._document.views import View
from rasor._errors import RasorError
from rasor._reading.candidates import Search, all_evidence
from rasor._reading.decision import decide
from rasor._reading.scorer import ModelScorer
from rasor._reading.softmax import Span
from rasor._reading.span_table import passage_room
from rasor._runtime.tokens import Tokens
from rasor._runtime.windows import cut_windows, split_blocks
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
    evidence = all_evidence([document])
    search = Search(_SPANS, scorer.config.max_answer_words, overlap=True, records_apart=True)
    [decision] = decide(scorer, [(question, evidence)], search)
    spans = decision.best(allow_no_answer=False)
    if not spans:
        raise RasorError("the model finds no span in this text; give a text with at least one word")
    view, question = evidence[spans[0].document].view(), question.strip()
    asked = scorer.splitter.split(encodable(question))[: scorer.config.max_question_tokens]
    window = next(_windows_scoring(spans[0], view, asked, scorer))
    attention = getattr(scorer.network, "attention", None)
    masks = attention(scorer.splitter.inputs([(asked, window)]) | {"width": np.array(1, np.int64)}) if attention else {}
    first, last = window.starts[0], window.ends[-1]
    words = (
        np.column_stack([window.starts, window.ends])
        if "alignment" in masks
        else first + word_offsets(view.text[first:last])
    )
    stretches = view.stretches_of(*words.T)
    quotable = stretches >= 0
    return Explanation(
        question,
        document.text,
        spans,
        decision.no_answer_probability if scorer.config.abstention else None,
        [question[start:end] for start, end in zip(asked.starts, asked.ends, strict=True)],
        (words + view.shifts_of(stretches)[:, None])[quotable],
        masks["alignment"][0][quotable] if "alignment" in masks else None,
        masks["question_attention"][0] if "question_attention" in masks else None,
    )


def _windows_scoring(span: Span, view: View, question: Tokens, scorer: ModelScorer) -> Iterator[Tokens]:
    place = view.place_of(span.start, span.end)
    assert place
    room = passage_room(scorer.config, scorer.splitter, question, scorer.config.max_answer_words)
    for window in cut_windows(split_blocks(view.text, scorer.splitter), room):
        tokens = window.tokens
        firsts = np.flatnonzero(tokens.opens & (tokens.starts == place[0]))
        lasts = np.flatnonzero(tokens.closes & (tokens.ends == place[1]))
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
