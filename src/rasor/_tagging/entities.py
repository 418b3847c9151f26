"""The entities of texts of any length. Short texts are scored together, and a long one a block at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from rasor._chain.compiled import Indices
from rasor._chain.label_set import Entity, LabelSet, Scores
from rasor._chain.lattice import Lattice
from rasor._chain.schemes import marks_entities
from rasor._cores import pause_hook
from rasor._tagging.labeller import Labeller
from rasor.crf._text import Span

# In tokens. A block is decoded with a margin on both sides, so that its edges neither cut an entity nor sway one.
BLOCK, MARGIN = 4096, 256
_BATCH = 2048


@dataclass(frozen=True, slots=True)
class TextEntity:
    """`text` stands at the characters `start:end`. `confidence` is the probability of exactly that span and type."""

    text: str
    start: int
    end: int
    type: str
    confidence: float


class _Block(NamedTuple):
    number: int
    text: str
    spans: list[Span]
    own: range  # an entity belongs to the block in which it starts


def entities_of(
    labeller: Labeller, texts: Iterable[str], advance: Callable[[int], None] | None = None
) -> Iterator[list[TextEntity]]:
    """Lazy, and in order. `advance` is told of the characters that are done."""
    labeller._require_words_alone()
    blocks = (block for number, text in enumerate(texts) for block in _blocks(number, text, labeller))
    decoded = (each for batch in _batches(blocks) for each in _decoded(labeller, batch))
    for _, of_text in groupby(decoded, key=lambda each: each[0].number):
        entities: list[TextEntity] = []
        done = 0
        for block, found in of_text:
            entities += [entity for entity in found if not entities or entities[-1].end <= entity.start]
            reached = block.spans[block.own.stop][0] if block.own.stop < len(block.spans) else len(block.text)
            if advance:
                advance(reached - done)
            done = reached
        yield entities


def lattice_of(labeller: Labeller, text: str, spans: list[Span]) -> Lattice:
    return labeller._label_set().lattice(_part(labeller._scores(labeller._pieces(text, spans), 0), 0, len(spans)))


def placed(label_set: LabelSet, lattice: Lattice, path: Indices, text: str, spans: list[Span]) -> list[TextEntity]:
    return [_in_text(entity, text, spans) for entity in _token_entities(label_set, lattice, path)]


def _blocks(number: int, text: str, labeller: Labeller) -> Iterator[_Block]:
    tokens, first = labeller._rules.tokens(text), 0
    spans: list[Span] = []
    while len(spans := spans + list(islice(tokens, first + BLOCK + MARGIN - len(spans)))) == first + BLOCK + MARGIN:
        yield _Block(number, text, spans, range(first, first + BLOCK))
        spans, first = spans[-2 * MARGIN :], MARGIN
    yield _Block(number, text, spans, range(first, len(spans)))


def _batches(blocks: Iterator[_Block]) -> Iterator[list[_Block]]:
    batch, tokens = [], 0
    for block in blocks:
        batch.append(block)
        if (tokens := tokens + len(block.spans) + 1) >= _BATCH:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch


def _decoded(labeller: Labeller, batch: list[_Block]) -> Iterator[tuple[_Block, list[TextEntity]]]:
    pause_hook.get()()
    scores = labeller._scores([piece for block in batch for piece in labeller._pieces(block.text, block.spans)], 0)
    label_set, first = labeller._label_set(), 0
    for block in batch:
        lattice = label_set.lattice(_part(scores, first, first + len(block.spans)))
        own = (each for each in _token_entities(label_set, lattice, lattice.best_paths()) if each.start in block.own)
        yield block, [_in_text(entity, block.text, block.spans) for entity in own]
        first += len(block.spans)


def _part(scores: Scores, first: int, stop: int) -> Scores:
    """As one sequence, however many pieces were scored, so that an entity may cross what only looked like a break."""
    terms = scores.terms and scores.terms._replace(rows=scores.terms.rows[first:stop])
    return Scores(scores.emissions[first:stop], scores.transitions, np.array([0, stop - first], np.intp), terms)


def _token_entities(label_set: LabelSet, lattice: Lattice, path: Indices) -> list[Entity]:
    """Where the labels mark no entities, as parts of speech do not, each token is one."""
    if marks_entities(label_set.labels):
        return label_set.entities(lattice, path)
    confidences = lattice.marginals[np.arange(len(path)), path].clip(max=1).tolist()
    return [Entity(name, at, at + 1, confidences[at]) for at, name in enumerate(label_set.names(path))]


def _in_text(entity: Entity, text: str, spans: list[Span]) -> TextEntity:
    start, end = spans[entity.start][0], spans[entity.end - 1][1]
    return TextEntity(text[start:end], start, end, entity.type, entity.confidence)
