"""Windows and ranking against enumeration, under a network whose scores are a known function of its input."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasor._reading.candidates import Search
from rasor._reading.config import Abstention, ModelConfig
from rasor._reading.decision import decide
from rasor._reading.scorer import ModelScorer
from rasor._reading.softmax import POOLED_SPANS
from rasor._reading.span_table import passage_room
from rasor._runtime import windows
from rasor._runtime.config import SubwordInputs
from rasor._runtime.tokens import WordSplitter

NOISE = np.random.default_rng(0).normal(size=(200, 200, 200))


class NumberSplitter(WordSplitter):
    """Every word is a number."""

    def __init__(self):
        super().__init__(lambda words: np.array([int(word) for word in words]))


class NoisyNetwork:
    """A span's score depends on its first word, its width and its window's first word."""

    batch_size = 3

    def run_all(self, batches):
        for build in batches:
            inputs = build()
            words = inputs["passage"]
            scores = NOISE[words[:, :1], words, : inputs["width"]]
            yield scores, np.tile(np.arange(words.shape[1]), (len(words), 1)), NOISE[words[:, 0], 199, 0]


def enumerate_spans(documents, whole, cut, shared, max_words, abstains):
    """Each span once, scored by the window in which its nearer cut edge is farthest."""
    for number, words in enumerate(documents):
        room = whole if len(words) <= whole else cut
        firsts = list(range(0, max(len(words) - shared, 1), room - shared))
        for start in range(len(words)):
            for end in range(start + 1, min(start + max_words, len(words)) + 1):
                first = words[max(firsts, key=lambda first: min(start - first, first + room - end))]
                score = NOISE[first, words[start], end - start - 1] - abstains * NOISE[first, 199, 0]
                yield score, number, 4 * start, 4 * end - 1


def pooled(answers, spans):
    """Each of the best spans goes to the first answer that shares characters with it."""
    masses = [0.0] * len(answers)
    for rank, span in enumerate(spans):
        own = set(range(*span[2:]))
        for number, answer in enumerate(answers):
            if shared := own & set(range(*answer[2:])) if span[1] == answer[1] else None:
                if rank < POOLED_SPANS or span == answer:
                    masses[number] += np.exp(span[0] / 1.5) * 2 * len(shared) / (len(own) + answer[3] - answer[2])
                break
    return masses


@settings(derandomize=True, max_examples=120, deadline=None)
@given(
    lengths=st.lists(st.integers(0, 45), min_size=1, max_size=3),
    shared=st.integers(6, 9),
    sizes=st.sampled_from([(12, 0), (36, 27)]),
    max_words=st.integers(1, 3),
    top_k=st.integers(1, 12),
    overlap=st.booleans(),
    abstains=st.booleans(),
    pools=st.booleans(),
    block=st.sampled_from([10, 50, 999]),
)
def test_ranking_equals_enumeration(lengths, shared, sizes, max_words, top_k, overlap, abstains, pools, block):
    whole, cut = sizes
    documents = [range(50 * number, 50 * number + length) for number, length in enumerate(lengths)]
    config = ModelConfig(
        inputs=SubwordInputs(99),
        network={},
        window_tokens=whole + 1,
        cut_tokens=cut and cut + 1,
        overlap_tokens=shared,
        max_question_tokens=4,
        max_answer_words=3,
        abstention=Abstention(3.0, 0.5) if abstains else None,
        temperature=1.5,
        pools_wordings=pools,
    )
    texts = [" ".join(f"{word:03}" for word in words) for words in documents]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(windows, "_BLOCK_CHARACTERS", block)
        [decision] = decide(
            ModelScorer(config, NumberSplitter(), NoisyNetwork()), [("1", texts)], Search(top_k, max_words, overlap)
        )

    spans = sorted(enumerate_spans(documents, whole, cut or whole, shared, max_words, abstains), reverse=True)
    total = sum(np.exp(span[0] / 1.5) for span in spans) + abstains
    expected = []
    for span in spans:
        if overlap or not any(span[1] == other[1] and span[2] < other[3] and other[2] < span[3] for other in expected):
            expected.append(span)
    found = decision.best(allow_no_answer=False)
    assert [span[:3] for span in found] == [span[1:] for span in expected[:top_k]]
    masses = pooled(expected, spans) if pools and not overlap else [np.exp(span[0] / 1.5) for span in expected]
    assert [span.probability for span in found] == pytest.approx(np.minimum.accumulate(masses)[:top_k] / total)
    assert sum(span.probability for span in found) < 1 + 1e-9
    below_threshold = spans and abstains and spans[0][0] < 3.0 + 0.5 * np.log(decision.windows)
    assert decision.best(allow_no_answer=True) == ([] if below_threshold else found)


@pytest.mark.parametrize(("max_words", "room"), [(5, (99, 49, 10)), (10, (99, 60, 20)), (30, (99, 99, 60))])
def test_long_answers_widen_the_windows_of_a_long_text(max_words, room):
    limits = {"window_tokens": 100, "cut_tokens": 50, "overlap_tokens": 8, "max_question_tokens": 4}
    config, splitter = ModelConfig(inputs=SubwordInputs(99), network={}, max_answer_words=5, **limits), NumberSplitter()
    assert passage_room(config, splitter, splitter.split("1"), max_words) == room
