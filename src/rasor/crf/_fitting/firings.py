"""The state weights that a batch's tokens fire, sorted once so that every iteration can run through them quickly.

In the tokens' own order, each attribute has another number of slots than the last. The processor then guesses each
loop's end wrongly, and waits for one load at a time. Sorted by that number, the same sums take a quarter as long.
"""

from typing import NamedTuple, Self

import numpy as np

from rasor._chain.compiled import Floats, Indices, kernel
from rasor._chain.sparse import Sparse, Unsigned
from rasor.crf._features.layout import Layout
from rasor.crf._features.sparse import Observations, Table, offsets
from rasor.crf._fitting.lanes import LANES, filled, in_lanes, load, plus, rounded, store, times


def in_rows(layout: Layout, width: int) -> tuple[Layout, Unsigned]:
    """The layout with its attributes in a new order, and their new numbers.

    Those with many slots come first, and get a whole row with a slot for every label.
    """
    counts, owners = np.diff(layout.states.starts), layout.states.owners()
    whole = counts > min(max(width // 6, 2), width - 1)
    sizes = np.where(whole, in_lanes(width), counts).astype(np.intp)
    order = np.argsort(-sizes, kind="stable")
    starts, numbers = offsets(sizes[order]), np.empty(len(order), np.uint32)
    numbers[order] = np.arange(len(order))
    slots = np.where(whole[owners], layout.states.cells, np.arange(len(owners)) - layout.states.starts[owners])
    slots += starts[numbers[owners]]
    cells, sources = np.zeros(starts[-1], np.uint32), np.full(starts[-1], layout.size)
    cells[slots], sources[slots] = layout.states.cells, layout.sources[: len(owners)]
    states, sources = (
        Table(starts.astype(np.uint32), cells, np.zeros(0)),
        np.append(sources, layout.sources[len(owners) :]),
    )
    return layout._replace(states=states, sources=sources), numbers


class Firings(NamedTuple):
    """Entries `groups[n] : groups[n + 1]` have `n` slots each. Then come the whole rows of each token in turn."""

    groups: Unsigned  # [labels + tokens + 1]
    firsts: Unsigned  # each entry's first slot
    rows: Unsigned  # each entry's token, counted in the batch; not for whole rows
    values: Floats  # none if all are 1

    @classmethod
    def of(cls, observed: Observations, numbers: Unsigned, table: Table, tokens: Indices, width: int) -> Self:
        """`numbers` and `table` are from `in_rows`."""
        return cls(*_sorted(observed[:], numbers, table.starts, tokens, width))

    def emissions(self, table: Table, out: Floats) -> None:
        """Sets `out`, [tokens, labels]."""
        _emissions(self, table.cells, table.weights, out, np.empty(in_lanes(out.shape[1])))

    def add_gradient(self, table: Table, slopes: Floats, scale: float, gradient: Floats) -> None:
        """From `slopes` for the emissions. Each term is scaled and rounded, so that any order gives the same sum."""
        _add_gradient(self, table.cells, slopes, scale, gradient, np.zeros(in_lanes(slopes.shape[1])))


@kernel
def _sorted(
    observed: Sparse, numbers: Unsigned, slots: Unsigned, tokens: Indices, width: int
) -> tuple[Unsigned, Unsigned, Unsigned, Floats]:
    starts, attributes, values = observed
    groups = np.zeros(width + len(tokens) + 1, np.uint32)
    for row, token in enumerate(tokens):
        for entry in range(starts[token], starts[token + 1]):
            attribute = numbers[attributes[entry]]
            count = np.intp(slots[attribute + 1] - slots[attribute])
            groups[1 + (count if count < width else width + row)] += 1
    for group in range(1, len(groups)):
        groups[group] += groups[group - 1]
    firsts, rows, ends = np.empty(groups[-1], np.uint32), np.empty(groups[width], np.uint32), groups.copy()
    own_values = np.empty(len(firsts) if len(values) else 0)
    for row, token in enumerate(tokens):
        for entry in range(starts[token], starts[token + 1]):
            attribute = numbers[attributes[entry]]
            count = np.intp(slots[attribute + 1] - slots[attribute])
            place = count if count < width else width + row
            firsts[ends[place]] = slots[attribute]
            if count < width:
                rows[ends[place]] = row
            if len(values):
                own_values[ends[place]] = values[entry]
            ends[place] += 1
    return groups, firsts, rows, own_values


@kernel
def _emissions(firings: Firings, cells: Unsigned, weights: Floats, out: Floats, total: Floats) -> None:
    groups, firsts, rows, values = firings
    width = out.shape[1]
    for row in range(len(out)):
        for lane in range(0, width, LANES):
            so_far = filled(0.0)
            for entry in range(groups[width + row], groups[width + row + 1]):
                term = load(weights, firsts[entry] + lane)
                so_far = plus(so_far, times(term, filled(values[entry])) if len(values) else term)
            store(total, lane, so_far)
        for label in range(width):
            out[row, label] = total[label]
    for count in range(1, width):
        for entry in range(groups[count], groups[count + 1]):
            row, slot, value = rows[entry], np.uintp(firsts[entry]), values[entry] if len(values) else 1.0
            stop = slot + np.uintp(count)
            while slot < stop:
                out[row, cells[slot]] += value * weights[slot]
                slot += np.uintp(1)


@kernel
def _add_gradient(
    firings: Firings, cells: Unsigned, slopes: Floats, scale: float, gradient: Floats, own: Floats
) -> None:
    groups, firsts, rows, values = firings
    width = slopes.shape[1]
    for row in range(len(slopes)):
        for label in range(width):
            own[label] = slopes[row, label]
        for lane in range(0, width, LANES):
            scaled = times(load(own, lane), filled(scale))
            term = rounded(scaled)
            for entry in range(groups[width + row], groups[width + row + 1]):
                if len(values):
                    term = rounded(times(scaled, filled(values[entry])))
                store(gradient, firsts[entry] + lane, plus(load(gradient, firsts[entry] + lane), term))
    for count in range(1, width):
        for entry in range(groups[count], groups[count + 1]):
            row, slot, value = rows[entry], np.uintp(firsts[entry]), values[entry] * scale if len(values) else scale
            stop = slot + np.uintp(count)
            while slot < stop:
                gradient[slot] += np.rint(value * slopes[row, cells[slot]])
                slot += np.uintp(1)
