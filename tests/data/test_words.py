import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasor._text.words import next_word, sentence_around, sentence_starts, word_offsets


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ada's well-known fee: $1,200.50.", "Ada 's well - known fee : $ 1,200.50 ."),
        ("cafe\u0301  İz\n\nStraße", "cafe\u0301 İz Straße"),
        ("在2015年去北京。", "在 2015 年 去 北 京 。"),
        ("go👩‍🚀now", "go 👩‍🚀 now"),
        ("🇳🇴🇸🇪🇩\ufe0f🇰", "🇳🇴 🇸🇪 🇩\ufe0f 🇰"),
        ("\ufeff \u200b\x00", ""),
    ],
)
def test_words(text, words):
    assert [text[start:end] for start, end in word_offsets(text)] == words.split()


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text())
def test_words_are_in_order_and_cover_every_letter(text):
    offsets = word_offsets(text)
    assert offsets.ravel().tolist() == sorted(offsets.ravel())
    covered = {place for start, end in offsets for place in range(start, end)}
    assert covered >= {place for place, character in enumerate(text) if character.isalnum()}


@pytest.mark.parametrize(
    ("text", "answer", "sentence"),
    [
        ("It rained. Dr. J. Li came at 3.30 on Monday. We ate.", "Monday", "Dr. J. Li came at 3.30 on Monday."),
        ("One here. Two there! Three.", "here. Two", "One here. Two there!"),
        ("Title\r\n\r\nA line\nwraps here", "line", "A line\nwraps here"),
        ("他来了。她去北京。下雨了。", "北京", "她去北京。"),
        ("x" * 999 + " Oslo", "Oslo", "x" * 399 + " Oslo"),
        ("# Ports\nWe sail from\nOslo\n- at noon", "Oslo", "We sail from\nOslo"),
        ("Stops:\n1. Bergen\n2. Oslo and\n   back\n| a | b |", "and", "Oslo and\n   back"),
    ],
    ids=range(7),
)
def test_sentence_around(text, answer, sentence):
    start = text.index(answer)
    assert text[slice(*sentence_around(text, start, start + len(answer)))] == sentence


def test_long_runs_of_one_character_end():
    """Each of these would take many minutes if its time grew with the square of its length."""
    stops = "A" + "." * 500_000
    assert sentence_starts(stops, 0, len(stops)) == []
    assert sentence_starts(stops + " B", 0, len(stops) + 2) == [len(stops) + 1]
    assert len(word_offsets("🇳🇴" * 100_000)) == len(word_offsets("๑" * 100_000)) == 100_000
    word = "a" * 5_000_000
    assert all(next_word(word, start) == start for start in range(0, len(word), 1000))
