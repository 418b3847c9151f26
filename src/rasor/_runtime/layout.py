"""What a tokenizer throws away: line breaks, wide gaps and capitals."""

import numpy as np

# Rows of a network's layout table, so the numbers can never change. 0 is running text in lower case.
_WIDE_GAP, _LINE_BREAK, _BLANK_LINE, _CAPITALISED, _CAPITALS = range(1, 6)
_GAP_AFTER = 5  # added to the kind of gap that follows a token
LAYOUT_ROWS = 9


def word_layout(text: str, words: np.ndarray) -> np.ndarray:
    """`[words, 2]`: the kind of gap before each word, and its letter case."""
    characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<U1")
    starts, ends = words.T
    gap_starts = np.concatenate([[0], ends[:-1]])[: len(words)]

    def in_each_gap(character: str) -> np.ndarray:
        places = np.flatnonzero(characters == character)
        return np.searchsorted(places, starts) - np.searchsorted(places, gap_starts)

    breaks = in_each_gap("\n")
    is_wide = (starts - gap_starts > 1) | (in_each_gap("\t") > 0)
    gaps = np.where(breaks, np.where(breaks > 1, _BLANK_LINE, _LINE_BREAK), is_wide * _WIDE_GAP)
    second_is_capital = (ends - starts > 1) & np.strings.isupper(characters[np.minimum(starts + 1, ends - 1)])
    cases = np.strings.isupper(characters[starts]) * np.where(second_is_capital, _CAPITALS, _CAPITALISED)
    return np.stack([gaps, cases], axis=1).astype(np.uint8)


def layout_ids(layout: np.ndarray) -> np.ndarray:
    """`[tokens, 3]`: each token's gap and case, and the gap after it."""
    after = np.append(layout[1:, 0], 0)
    return np.column_stack([layout, np.where(after, after + _GAP_AFTER, 0)])
