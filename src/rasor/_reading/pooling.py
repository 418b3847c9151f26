"""From spans to answers. An answer gathers its copies, and a share of each wording that overlaps one of them."""

from collections.abc import Callable, Iterator

import numpy as np

_DOCUMENT_STRIDE = 2**40  # more than any offset, so that all documents lie on one line


def likeness(places: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """The F1 in characters of each span with the copy that it is most like. Rows are document, start and end."""
    spans, copies = (rows[:, 1:] + _DOCUMENT_STRIDE * rows[:, :1] for rows in (places, copies))
    copies = copies[np.argsort(copies[:, 0])]
    after = np.searchsorted(copies[:, 0], spans[:, 0])
    near = copies[np.stack([after - 1, after]).clip(0, len(copies) - 1)]
    shared = np.minimum(spans[:, 1], near[..., 1]) - np.maximum(spans[:, 0], near[..., 0])
    lengths = spans[:, 1] - spans[:, 0] + near[..., 1] - near[..., 0]
    return (2 * shared.clip(min=0) / lengths.clip(min=1)).max(axis=0)


def wording_of(text: str) -> str:
    """The same for all copies."""
    return " ".join(text.casefold().split())


def pooled_answers(
    places: np.ndarray, probabilities: np.ndarray, pools: np.ndarray, quote: Callable[[int, int, int], str] | None
) -> Iterator[tuple[int, float]]:
    """The row and the score of each answer, best first. Rows come likeliest first, and each counts at most once.

    Only rows marked in `pools` add to another's score. Without `quote`, no two spans are copies.
    """
    numbers: dict[object, int] = {}

    def text_number(row: int) -> int:
        text = wording_of(quote(*places[row].tolist())) if quote else row
        return numbers.setdefault(text, len(numbers))

    texts = np.full(len(places), -1)
    texts[pools] = [text_number(row) for row in np.flatnonzero(pools).tolist()]
    left, given, most = np.arange(len(places)), set(), 1.0
    while len(left):
        copies, pooled = left[:1], left[pools[left]]
        if len(pooled):
            masses = np.bincount(texts[pooled], probabilities[pooled])
            if masses.max() >= probabilities[left[0]]:
                copies = pooled[texts[pooled] == masses.argmax()]
        chosen, shares = int(copies[0]), likeness(places[left], places[copies])
        score = (probabilities[left] * shares)[pools[left]].sum() if pools[chosen] else probabilities[chosen]
        left = left[(shares == 0) & (left != chosen)]
        if (text := text_number(chosen)) not in given:
            given.add(text)
            most = min(most, float(score))  # scores fall in the order of the answers
            yield chosen, most
