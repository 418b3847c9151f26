import re

import numpy as np
import tiny
from hypothesis import given, settings
from hypothesis import strategies as st

from rasor._runtime.layout import word_layout
from rasor._runtime.tokens import SubwordSplitter
from rasor._text.words import word_offsets

PIECES = ["Oslo", "OSLO", "oslo", "É", "12", ":", " ", "  ", "\t", "\n", "\r\n", "😀"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join))
def test_gaps_and_capitals_equal_a_reading_word_by_word(text):
    expected, last = [], 0
    for start, end in word_offsets(text).tolist():
        gap, word, last = text[last:start], text[start:end], end
        kind = 1 + min(2, gap.count("\n")) if "\n" in gap else int(bool(re.search(r"\t|..", gap)))
        expected.append([kind, 0 if not word[0].isupper() else 5 if word[1:2].isupper() else 4])
    assert word_layout(text, word_offsets(text)).tolist() == expected


def inputs(question, passage):
    splitter = SubwordSplitter(tiny.tokenizer("wordpiece"), reads_layout=True)
    return splitter.inputs([(splitter.split(question), splitter.split(passage))])


def test_only_the_passages_layout_reaches_the_network():
    plain = inputs("who wrote", "tom bergen")
    assert not plain["layout_ids"].any()
    assert not inputs("WHO\nWrote", "tom bergen")["layout_ids"].any()
    laid_out = inputs("who wrote", "Tom\nBERGEN")
    assert np.array_equal(laid_out["token_ids"], plain["token_ids"])
    assert laid_out["layout_ids"][0, 4:7].tolist() == [[0, 4, 7], [2, 5, 0], [0, 5, 0]]  # tom, ber, ##gen
    assert np.array_equal(inputs("who wrote", "Tom\r\nBERGEN")["layout_ids"], laid_out["layout_ids"])
