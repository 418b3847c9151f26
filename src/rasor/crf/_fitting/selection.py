"""Which (attribute, label) and (label, label) pairs get a weight. The rule is CRFsuite's."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rasor._chain.compiled import Floats, Indices
from rasor._chain.labels import Targets
from rasor._errors import RasorError, warn_user
from rasor.crf._features.attributes import Vocabulary
from rasor.crf._features.layout import Layout
from rasor.crf._features.sparse import Encoded, Observations, Table, Weights, offsets

MOST_WEIGHTS = 200_000_000


class Selection(NamedTuple):
    min_freq: float | None  # None is 0, with a warning if that leaves out a negative attribute
    all_states: bool
    all_transitions: bool
    transitions: bool
    min_count: int = 0  # of an attribute, under all labels together, as CRF++ counts


def lay_out(
    data: Encoded, targets: Targets, names: tuple[Vocabulary, Vocabulary], selection: Selection, old: Weights | None
) -> tuple[Layout, Floats]:
    """The slots, and their starting weights. An old model's attributes and labels must come first in the new one."""
    width = targets.masks.shape[1]
    evidence = targets.masks.copy()
    evidence[width] = False  # an unlabelled token vouches for no label
    labels = sparse.csr_array(evidence)[targets.choices]
    pairs = _label_pairs(labels, data.bounds)
    parts = [
        _select(data.states, labels, names[0], selection),
        _select(data.edges, pairs, names[1], selection),
    ]
    counts = np.bincount(pairs.indices, minlength=width * width)
    wanted = ((counts > 0) | selection.all_transitions) & (counts >= (selection.min_freq or 0)) & selection.transitions
    transitions = np.zeros((width, width))
    old_width = 1 if old is None else len(old.transitions)
    if old is not None:
        transitions[:old_width, :old_width] = old.transitions
    chosen = np.flatnonzero(wanted | (transitions.ravel() != 0))

    tables = []
    for part, (keys, cells) in enumerate(zip(parts, (width, width * width), strict=True)):
        weights = np.zeros(len(keys))
        if old is not None:
            table = (old.states, old.edges)[part]
            old_keys = table.owners() * cells + table.cells // old_width * width + table.cells % old_width
            keys = np.union1d(keys, old_keys)
            weights = np.zeros(len(keys))
            weights[np.searchsorted(keys, old_keys)] = table.weights
        tables.append(Table.build(keys // cells, keys % cells, weights, len(names[part])))
    start = np.concatenate([tables[0].weights, tables[1].weights, transitions.ravel()[chosen]])
    slots = len(start) - len(chosen)
    sources = np.concatenate([np.arange(slots), np.full(width * width, len(start))])
    sources[slots + chosen] = np.arange(slots, len(start))
    return Layout(tables[0], tables[1], sources, len(start)), start


def _label_pairs(labels: sparse.csr_array, bounds: Indices) -> sparse.csr_array:
    """[token, previous * width + label] for every pair that the labels of a token and of the one before allow."""
    tokens, width = labels.shape
    counts = np.diff(labels.indptr)
    sizes = np.roll(counts, 1).astype(np.intp) * counts
    sizes[bounds[bounds < tokens]] = 0
    starts = offsets(sizes)
    owners = np.repeat(np.arange(tokens), sizes)
    before, now = np.divmod(np.arange(starts[-1]) - starts[owners], counts[owners])
    cells = labels.indices[labels.indptr[owners - 1] + before] * width + labels.indices[labels.indptr[owners] + now]
    return sparse.csr_array((np.ones(len(cells), bool), cells, starts), shape=(tokens, width * width))


def _select(observations: Observations, cells: sparse.csr_array, names: Vocabulary, selection: Selection) -> Indices:
    """Sorted keys, `attribute * width + cell`, of the pairs whose values add up to at least `min_freq`."""
    if not len(observations.attributes):
        return np.zeros(0, np.intp)
    width, by_cell, min_freq = cells.shape[1], cells.T.tocsr(), selection.min_freq

    def totals(values: NDArray) -> tuple[Indices, NDArray]:
        structure = observations.attributes.view(np.int32), observations.starts.view(np.int32)
        product = (by_cell @ sparse.csr_array((values, *structure), shape=(cells.shape[0], len(names)))).tocoo()
        return product.col.astype(np.intp) * width + product.row, product.data

    if not selection.all_states:
        keys = np.sort(totals(np.ones(len(observations.attributes), bool))[0])
    elif len(names) * width <= MOST_WEIGHTS:
        keys = np.arange(len(names) * width)
    else:
        raise RasorError(
            f"all possible states are {len(names) * width:,} weights and the limit is {MOST_WEIGHTS:,}: turn it off"
        )
    sums = np.zeros(len(keys))
    summed_keys, summed = totals(
        observations.values if len(observations.values) else np.ones(len(observations.attributes), np.int32)
    )
    sums[np.searchsorted(keys, summed_keys)] = summed
    kept = sums >= (min_freq or 0)
    if min_freq is None and not kept.all() and len(lost := np.setdiff1d(keys[~kept] // width, keys[kept] // width)):
        warn_user(
            f"{len(lost)} attributes, such as {names.names(lost[:1])[0]!r}, get no weight because their values add up "
            "to less than 0 under every label, as in CRFsuite: set min_freq=float('-inf') to keep them"
        )
    if selection.min_count > 1:
        kept &= np.bincount(observations.attributes, minlength=len(names))[keys // width] >= selection.min_count
    return keys[kept]
