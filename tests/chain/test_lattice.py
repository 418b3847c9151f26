"""The lattice's contract: with plain emissions, whatever it is asked equals the answer by enumeration."""

import itertools

import numpy as np
import pytest
from scipy import sparse
from scipy.special import logsumexp

from rasor import RasorError
from rasor._chain.compiled import exponentiate
from rasor._chain.lattice import Lattice
from rasor._chain.steps import PairTerms

LABELS, PATTERNS, LENGTHS = 3, 2, [3, 0, 5, 1, 4, 5]
BOUNDS = np.cumsum([0, *LENGTHS])
TOKENS = BOUNDS[-1]


def compressed(matrix):
    matrix = sparse.csr_array(matrix)
    return matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32), matrix.data


class Case:
    """Random scores, and every path of each sequence with its score."""

    def __init__(self, seed, emission_size, transition_size, forbids, varies):
        rng = np.random.default_rng(seed)
        self.emissions = rng.normal(size=(TOKENS, LABELS)) * emission_size
        self.transitions = rng.normal(size=(LABELS, LABELS)) * transition_size
        if forbids:  # label 0 stays open, so that there is a path
            self.emissions[:, 1:][rng.random((TOKENS, LABELS - 1)) < 0.3] = -np.inf
            self.transitions.ravel()[1 + rng.choice(LABELS**2 - 1, 3, replace=False)] = -np.inf
        self.mixtures = rng.normal(size=(TOKENS, PATTERNS)) * (rng.random((TOKENS, PATTERNS)) < 0.3 * varies)
        self.patterns = rng.normal(size=(PATTERNS, LABELS**2)) * transition_size
        self.patterns[0, ::2] = 0
        self.varies = varies

    def lattice(self, first=0, stop=TOKENS, bounds=None):
        terms = PairTerms(np.arange(first, stop), compressed(self.mixtures), compressed(self.patterns))
        return Lattice(self.emissions[first:stop], self.transitions, bounds, terms if self.varies else None)

    def paths(self, first, stop):
        pairs = self.transitions + (self.mixtures @ self.patterns).reshape(TOKENS, LABELS, LABELS)
        paths = np.array(list(itertools.product(range(LABELS), repeat=stop - first)), int)
        tokens = np.arange(first, stop)
        scores = self.emissions[tokens, paths].sum(1) + pairs[tokens[1:], paths[:, :-1], paths[:, 1:]].sum(1)
        return paths[scores > -np.inf], scores[scores > -np.inf]


@pytest.fixture(
    params=itertools.product([1, 400, 1e5], [1, 150, 1e5], ["open", "forbids"], ["fixed", "varies"]),
    ids=lambda kind: "-".join(map(str, kind)),
)
def cases(request):
    emission_size, transition_size, forbids, varies = request.param
    return [Case(seed, emission_size, transition_size, forbids == "forbids", varies == "varies") for seed in range(3)]


def test_a_batch_gives_log_z_its_gradients_and_the_best_paths(cases):
    for case in cases:
        log_partition, best = 0, []
        marginals, pairs = np.zeros((TOKENS, LABELS)), np.zeros((TOKENS, LABELS, LABELS))
        for first, stop in itertools.pairwise(BOUNDS):
            paths, scores = case.paths(first, stop)
            tokens, shares = np.arange(first, stop), np.exp(scores - logsumexp(scores))[:, None]
            np.add.at(marginals, (tokens, paths), shares)
            np.add.at(pairs, (tokens[1:], paths[:, :-1], paths[:, 1:]), shares)
            log_partition += logsumexp(scores)
            best += paths[scores.argmax()].tolist()
        given = case.emissions.copy()
        lattice, for_patterns = case.lattice(bounds=BOUNDS), np.zeros(np.count_nonzero(case.patterns))
        expected = lattice.expectations(2.0**40, for_patterns, work=np.full(1000, np.nan))
        assert lattice.best_paths().tolist() == best
        assert [lattice.log_partition, expected.log_partition] == pytest.approx([log_partition] * 2, rel=1e-11)
        np.testing.assert_allclose([lattice.marginals, expected.emissions], [marginals] * 2, atol=1e-9)
        np.testing.assert_allclose(expected.transitions, pairs.sum(0), atol=1e-9)
        slopes = case.mixtures.T @ pairs.reshape(TOKENS, -1)
        np.testing.assert_allclose(for_patterns / 2.0**40, slopes[case.patterns != 0], atol=1e-9)
        assert np.array_equal(case.emissions, given)


def test_one_sequence_gives_ranked_paths_and_the_mass_of_some(cases):
    first, stop = BOUNDS[2:4]
    allowed = np.ones((stop - first, LABELS), bool)
    allowed[[1, 3], [2, 1]] = False
    members, joined = np.array([True, True, False]), np.array([[0, 1, 0], [0, 1, 0], [0, 0, 0]], bool)
    for case in cases:
        lattice, (paths, scores) = case.lattice(first, stop), case.paths(first, stop)
        shares, score_of = np.exp(scores - logsumexp(scores)), dict(zip(map(tuple, paths), scores, strict=True))
        for n in 1, 4, 1000:
            ranked = lattice.nbest(n)
            assert len({tuple(path) for path, _ in ranked}) == min(n, len(paths))
            assert [score_of[tuple(path)] for path, _ in ranked] == pytest.approx(np.sort(scores)[::-1][:n])
            assert [share for _, share in ranked] == pytest.approx(np.sort(shares)[::-1][:n], abs=1e-9)
        kept = allowed[np.arange(stop - first), paths].all(1)
        assert lattice.log_mass(allowed) == pytest.approx(logsumexp(scores[kept]), rel=1e-11)
        links = np.pad(joined[paths[:, :-1], paths[:, 1:]], [(0, 0), (1, 1)])
        for start, end in itertools.combinations(range(stop - first + 1), 2):
            inside = members[paths[:, start:end]].all(1) & links[:, start + 1 : end].all(1)
            share = shares[inside & ~links[:, start] & ~links[:, end]].sum()
            assert lattice.span_probability(start, end, members, joined) == pytest.approx(share, abs=1e-9)


def test_a_label_far_behind_wins_when_the_others_lead_nowhere():
    only_repeats = np.where(np.eye(2), 0, -np.inf)
    lattice = Lattice(np.array([[0, 0], [0, -2000], [0, 0], [-3000, 0]]), only_repeats)
    assert lattice.log_partition == pytest.approx(-2000)
    np.testing.assert_allclose(lattice.marginals, [[0, 1]] * 4)


@pytest.mark.parametrize("transitions", [np.where(np.eye(2), 0, -np.inf), np.full((2, 2), -np.inf)])
def test_a_sequence_with_no_path_is_named(transitions):
    emissions = np.array([[0, 0], [0, -np.inf], [-np.inf, 0], [0, 0], [0, 0]])
    lattice = Lattice(emissions, transitions, np.array([0, 1, 1, 4, 5]), first=10)
    assert lattice.log_mass(np.ones((5, 2), bool)) == lattice.expectations().log_partition == -np.inf
    for ask in Lattice.best_paths, lambda lattice: lattice.marginals:
        with pytest.raises(RasorError, match="sequence 12: no label sequence"):
            ask(lattice)


@pytest.mark.parametrize(("labels", "bounds"), [(3, None), (2, np.array([0, 5]))])
def test_shapes_that_do_not_fit_are_refused(labels, bounds):
    with pytest.raises(ValueError, match="do not fit 4 tokens and 2 labels"):
        Lattice(np.zeros((4, 2)), np.zeros((labels, labels)), bounds)


def test_the_fast_exponential():
    values = np.concatenate([-np.logspace(-12, np.log10(499), 1001), [0, -500, -1e300, -np.inf]])
    result = values.copy()
    exponentiate(result)
    np.testing.assert_allclose(result, np.where(values > -500, np.exp(values), 0), rtol=1e-12)
