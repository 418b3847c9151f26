"""The passages that match a query best."""

import numpy as np

from rasor._reading.answers import Hit
from rasor._search import bm25
from rasor._search.retrieval import best_passages, log_priors
from rasor._search.store import Store


def hits(store: Store, query: str, most: int, allowed: np.ndarray | None) -> list[Hit]:
    """Without embeddings, a passage that shares no word with the query is no hit."""
    priors = log_priors(store, query, allowed)
    shares = np.exp(priors) / np.exp(priors).sum()
    if not store.embedder:
        priors[bm25.bm25_scores(store, query) == 0] = -np.inf
    return [_hit(store, number, float(shares[number])) for number in best_passages(priors, most)]


def _hit(store: Store, number: int, score: float) -> Hit:
    passage, origin = store.passage(number)
    text = passage.text.strip()
    start = passage.end - len(passage.text.lstrip())
    block = next(iter(passage.blocks), None)
    return Hit(
        text=text,
        start=start,
        end=start + len(text),
        score=score,
        document=origin.number,
        source=origin.source,
        page=passage.page_at(start),
        line=passage.line_at(start),
        section=block.section if block else (),
        sheet=block.sheet if block else None,
        cell=block.cell if block else None,
        slide=block.slide if block else None,
        id=origin.id,
        metadata=origin.metadata,
    )
