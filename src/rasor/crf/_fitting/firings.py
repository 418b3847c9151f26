"""The state weights that a batch's tokens fire, listed once so that every iteration can run through them quickly.

Each attribute has another number of slots than the last. In a loop over each attribute's own, the processor guesses
the end wrongly, and waits for one load at a time. From flat lists, the same sums take a fraction as long.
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
    cells, sources = np.zeros(starts[-1], np.uint32), np.full(starts[-1], layout.size, np.uint32)
    cells[slots], sources[slots] = layout.states.cells, layout.sources[: len(owners)]
    states, sources = (
        Table(starts.astype(np.uint32), cells, np.zeros(0)),
        np.append(sources, layout.sources[len(owners) :].astype(np.uint32)),
    )
    return layout._replace(states=states, sources=sources), numbers


class Firings(NamedTuple):
    """First come the whole rows of each token in turn, and then every other slot, one by one."""

    starts: Unsigned  # [tokens + 1]: of each token's whole rows
    slots: Unsigned  # a whole row's first slot, or a single slot
    places: Unsigned  # of the single slots, in the batch's flattened [tokens, labels]
    values: Floats  # none if all are 1

    @classmethod
    def of(cls, observed: Observations, numbers: Unsigned, table: Table, tokens: Indices, width: int) -> Self:
        """`numbers` and `table` are from `in_rows`."""
        return cls(*_listed(observed[:], numbers, table.starts, table.cells, tokens, width))

    def emissions(self, weights: Floats, width: int, room: Floats) -> Floats:
        """[tokens, labels], in `room`, which must hold `LANES` numbers more than that."""
        _emissions(*self, weights, room, width)
        return room[: (len(self.starts) - 1) * width].reshape(-1, width)

    def add_gradient(self, slopes: Floats, scale: float, gradient: Floats) -> None:
        """From `slopes` for the emissions. Each term is scaled and rounded, so that any order gives the same sum."""
        _add_gradient(*self, slopes.reshape(-1), slopes.shape[1], scale, gradient)


@kernel
def _listed(
    observed: Sparse, numbers: Unsigned, bounds: Unsigned, cells: Unsigned, tokens: Indices, width: int
) -> tuple[Unsigned, Unsigned, Unsigned, Floats]:
    entries, attributes, given = observed
    starts, singles = np.zeros(len(tokens) + 1, np.uint32), np.intp(0)
    for row, token in enumerate(tokens):
        starts[row + 1] = starts[row]
        for attribute in attributes[entries[token] : entries[token + 1]]:
            count = np.intp(bounds[numbers[attribute] + 1] - bounds[numbers[attribute]])
            starts[row + 1] += count >= width
            singles += count if count < width else 0
    wholes = np.intp(starts[-1])
    slots, places = np.empty(wholes + singles, np.uint32), np.empty(singles, np.uint32)
    values, whole, single = np.empty(len(slots) if len(given) else 0), 0, wholes
    for row, token in enumerate(tokens):
        for entry in range(entries[token], entries[token + 1]):
            first, stop = bounds[numbers[attributes[entry]]], bounds[numbers[attributes[entry]] + 1]
            is_whole = stop - first >= width
            for slot in range(first, first + 1 if is_whole else stop):
                at = whole if is_whole else single
                slots[at] = slot
                if not is_whole:
                    places[at - wholes] = row * width + cells[slot]
                if len(given):
                    values[at] = given[entry]
                whole, single = whole + is_whole, single + (not is_whole)
    return starts, slots, places, values


@kernel
def _emissions(
    starts: Unsigned, slots: Unsigned, places: Unsigned, values: Floats, weights: Floats, out: Floats, width: int
) -> None:
    for row in range(len(starts) - 1):
        for lane in range(0, width, LANES):
            so_far = filled(0.0)
            for entry in range(starts[row], starts[row + 1]):
                term = load(weights, slots[entry] + lane)
                so_far = plus(so_far, times(term, filled(values[entry])) if len(values) else term)
            store(out, row * width + lane, so_far)  # the next row overwrites what runs past this one
    slots, values = slots[starts[-1] :], values[starts[-1] :]
    for entry in range(len(places)):
        out[places[entry]] += weights[slots[entry]] * (values[entry] if len(values) else 1.0)


@kernel
def _add_gradient(
    starts: Unsigned,
    slots: Unsigned,
    places: Unsigned,
    values: Floats,
    slopes: Floats,
    width: int,
    scale: float,
    gradient: Floats,
) -> None:
    padded = np.zeros(len(slopes) + LANES)  # what is read past a row's end goes to slots that no parameter has
    for place in range(len(slopes)):
        padded[place] = slopes[place] * scale
    for row in range(len(starts) - 1):
        for lane in range(0, width, LANES):
            scaled = load(padded, row * width + lane)
            term = rounded(scaled)
            for entry in range(starts[row], starts[row + 1]):
                if len(values):
                    term = rounded(times(scaled, filled(values[entry])))
                store(gradient, slots[entry] + lane, plus(load(gradient, slots[entry] + lane), term))
    slots, values = slots[starts[-1] :], values[starts[-1] :]
    for entry in range(len(places)):
        gradient[slots[entry]] += np.rint(padded[places[entry]] * (values[entry] if len(values) else 1.0))
