"""Whether a text is plainly not English."""

from functools import cache
from typing import Any

import regex

_SAMPLE_CHARACTERS = 600  # from the start, the middle and the end
# Names, codes, addresses and headings are in no language, so only words without capitals count.
_PLAIN_WORD = regex.compile(r"(?<!\S)[\p{Ll}\p{M}]{2,}(?=[,.;!?]?(?!\S))|[\p{Lo}--\p{Latin}]", regex.VERSION1)
_COMMON_ENGLISH = regex.compile(
    r"the|of|and|to|for|with|that|from|by|are|on|at|has|it|or|be|not|you|which|were|have|this|they|their|been|its|would"
    r"|when|than|more|into|other|these|such|about|after|between|his|she|who|most|some|only|first|many|there|shall"
)
_LEAST_WORDS, _ENGLISH_SHARE, _UNLIKELY = 3, 0.15, 0.005


def is_foreign(text: str) -> bool:
    """False where there are too few words to tell, as on most forms."""
    size, middle = _SAMPLE_CHARACTERS, len(text) // 2
    sample = text if len(text) <= 3 * size else " ".join([text[:size], text[middle : middle + size], text[-size:]])
    words = _PLAIN_WORD.findall(sample)
    if len(words) < _LEAST_WORDS or len(words) < len(sample.split()) / 4:
        return False
    common = list(filter(_COMMON_ENGLISH.fullmatch, words))
    if len(common) >= _ENGLISH_SHARE * len(words):
        return False  # most English ends here, and never loads the identifier, which takes half a second
    return dict(_identifier().rank(sample))["en"] < _UNLIKELY


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
