"""Whether the judge can read a text at all."""

import regex
from tokenizers import Tokenizer

from rasor._text.language import language_of

_PLAIN_WORD = regex.compile(r"(?<!\S)(?:[\p{Ll}\p{Lo}]{2,}+(?=\W?(?!\S))|\p{L}{3,}+(?=[:?]))")  # no name, and no code
_MOST_PIECES_A_WORD, _SAMPLE_CHARACTERS = 1.9, 3000


def is_english(text: str, tokenizer: Tokenizer) -> bool:
    """Where there are too few words to name a language, foreign ones still show: they break into many pieces."""
    if language := language_of(text):
        return language == "en"
    words = _PLAIN_WORD.findall(text[:_SAMPLE_CHARACTERS])
    return len(tokenizer.encode(" ".join(words).lower()).ids) <= _MOST_PIECES_A_WORD * len(words)
