"""Training's sparse products, against dense ones."""

import numpy as np
import pytest
from scipy import sparse

from rasor.crf._features.layout import Layout
from rasor.crf._features.sparse import Observations, Table
from rasor.crf._fitting.firings import Firings, in_rows
from rasor.crf._fitting.lanes import LANES


@pytest.mark.parametrize("valued", [False, True])
@pytest.mark.parametrize("width", [1, 2, 7, 8, 9, 40])
def test_emissions_and_their_gradient_are_the_matrix_products(width, valued):
    random = np.random.default_rng(width)
    has_slot = random.random((60, width)) < random.random((60, 1)) ** 3
    owners, cells = np.nonzero(has_slot)
    size, no_edges = len(cells), Table.build(owners[:0], cells[:0], np.zeros(0), 0)
    sources = np.append(np.arange(size), np.full(width * width, size))
    layout, numbers = in_rows(Layout(Table.build(owners, cells, np.zeros(size), 60), no_edges, sources, size), width)

    fires = (random.random((30, 60)) < 0.2) * (random.normal(size=(30, 60)) if valued else 1.0)
    rows, tokens = sparse.csr_array(fires), random.permutation(30)[:20]
    observed = Observations(
        rows.indptr.astype(np.uint32), rows.indices.astype(np.uint32), rows.data[: valued * rows.nnz]
    )
    weights = random.normal(size=has_slot.shape) * has_slot
    table = layout.weights(weights[has_slot]).states
    firings = Firings.of(observed, numbers, table, tokens, width)

    slopes, slots = random.normal(size=(20, width)), np.zeros(len(layout.sources))
    emissions = firings.emissions(table.weights, width, np.empty(20 * width + LANES))
    firings.add_gradient(slopes, 2.0**40, slots)
    assert emissions == pytest.approx(fires[tokens] @ weights)
    assert (slots == slots.round()).all()
    assert np.bincount(layout.sources, slots)[:size] / 2.0**40 == pytest.approx((fires[tokens].T @ slopes)[has_slot])
