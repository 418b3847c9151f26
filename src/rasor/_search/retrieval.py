"""Answers from the passages that BM25 retrieves, ranked on one scale."""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rasor._data.words import sentence_around
from rasor._errors import RasorError
from rasor._reading.decoding import Ranking, Span
from rasor._reading.reader import Answer, Reader, require_count
from rasor._search.store import Hit, Store

# Chosen on SQuAD's held-out training articles, by benchmarks/retrieval_settings.py.
BM25_WEIGHT = 0.5  # log-probability that a span loses for each point by which its passage trails the best
BM25_MARGIN = 3.0  # a passage that trails by more is not read

MOST_PASSAGES = 32  # bounds the time of a question that many passages match equally well
_QUESTION_CHARACTERS = 2000


@dataclass(frozen=True)
class Options:
    top_k: int = 1
    allow_no_answer: bool = False
    max_answer_words: int | None = None
    passages: int | None = None  # read exactly this many


class Found(NamedTuple):
    """An answer, and a stretch of its document that holds it and begins at the offset `start`."""

    answer: Answer
    text: str
    start: int


def retrieve_and_read(store: Store, question: str, reader: Reader, options: Options) -> list[Found]:
    if not isinstance(question, str) or not question.strip():
        raise RasorError("the question is empty; give a string with at least one word")
    search = reader._search(options.top_k, options.max_answer_words, overlap=False)
    keywords = question.strip()[:_QUESTION_CHARACTERS]
    if options.passages is None:
        hits = within_margin(store.search(keywords, MOST_PASSAGES), BM25_MARGIN)
    else:
        hits = store.search(keywords, require_count("passages", options.passages))
    rankings = reader._engine.rank(((question, [hit.passage.text]) for hit in hits), search)
    return rank_together(list(zip(hits, rankings, strict=True)), reader, options)


def within_margin(hits: list[Hit], margin: float) -> list[Hit]:
    return [hit for hit in hits if hit.bm25 >= hits[0].bm25 - margin]


def rank_together(
    read: list[tuple[Hit, Ranking]], reader: Reader, options: Options, bm25_weight: float = BM25_WEIGHT
) -> list[Found]:
    """One softmax over the spans of all passages and a single "no answer", with BM25 as each passage's prior."""
    config = reader._engine.config
    candidates: list[tuple[float, float, Hit, Span]] = []
    log_masses = [0.0] if config.abstention else []
    windows = 0.0
    for hit, ranking in read:
        if not (spans := ranking.best(allow_no_answer=False)):
            continue
        prior = bm25_weight * (hit.bm25 - read[0][0].bm25)
        log_weight = ranking.log_total + prior  # it undoes the passage's own softmax
        candidates += [(span.log_odds / config.temperature + prior, log_weight, hit, span) for span in spans]
        log_masses.append(ranking.log_mass + prior)
        windows += ranking.windows * math.exp(prior)
    candidates.sort(key=lambda candidate: -candidate[0])
    if not candidates:
        return []
    rule = config.abstention if options.allow_no_answer else None
    if rule and candidates[0][0] * config.temperature < rule.least_log_odds(max(windows, 1.0)):
        return []
    log_total = float(np.logaddexp.reduce(log_masses))
    best = candidates[: options.top_k]
    probabilities = (span.probability * math.exp(log_weight - log_total) for _, log_weight, _, span in best)
    falling = list(itertools.accumulate(probabilities, min, initial=1.0))[1:]
    return [_found(hit, span, probability) for (*_, hit, span), probability in zip(best, falling, strict=True)]


def _found(hit: Hit, span: Span, probability: float) -> Found:
    text, start = hit.passage.text, hit.passage.start
    page, line = hit.passage.page_and_line(span.start)
    answer = Answer(
        text=text[span.start : span.end],
        start=start + span.start,
        end=start + span.end,
        score=probability,
        sentence=text[slice(*sentence_around(text, span.start, span.end))],
        document=hit.document,
        source=hit.source,
        page=page,
        line=line,
    )
    return Found(answer, text, start)
