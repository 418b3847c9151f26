"""Which language a text is in."""

import io
import lzma
from functools import cache, lru_cache
from typing import Any

import numpy as np
import regex

_SAMPLE_CHARACTERS = 1000  # from the start, the middle and the end
_WORD = regex.compile(r"(?<![\w@/.-])\p{L}[\p{L}\p{M}'’-]*+(?![\w@/]|\.\w)")  # no code, and no part of an address
# Names, streets and goods say little of a document's language. Its labels and its words without capitals do.
_TELLING = regex.compile(
    r"""(?<!\S)[\p{Ll}\p{M}'’]{2,}+(?=[.;!?]?(?!\S)) | [\p{Lo}--\p{Latin}]
      | (?<!\S)\p{L}{11,}+(?!\S)  # a compound, too long for most names
      | (?<!\S)\p{L}[\p{L}\p{M}'’-]{2,}+(?=\.?\s?[:|\t]|\.?\s++\p{Sc}?\s?\d)""",
    regex.VERBOSE | regex.VERSION1,
)
_ENGLISH = regex.compile(
    r"the|of|and|to|for|with|that|from|by|are|on|at|has|it|or|be|not|you|which|were|have|this|they|their|been|its|would"
    r"|when|than|more|into|other|these|such|about|after|between|his|she|who|most|some|only|first|many|there|shall"
    r"|invoice|number|amount|due|payment|price|address|order|tax|your|please|thank"
)
_ENGLISH_SHARE = 0.15
_LEAST_TELLING = 3
_LEAST_ODDS = 15  # against English
# On a few words, the identifier takes German for Luxembourgish, or Spanish for Galician.
_WIDELY_WRITTEN, _HEAD_START = {"en", "de", "fr", "es", "it", "nl", "pt", "zh"}, 10


def language_of(text: str) -> str | None:
    """An ISO 639 code such as "de", or None where there is too little to tell. Only a sample of the text is read."""
    size, middle = _SAMPLE_CHARACTERS, len(text) // 2
    return _language_of(text if len(text) <= 3 * size else f"{text[:size]} {text[middle:][:size]} {text[-size:]}")


@lru_cache(maxsize=64)
def _language_of(sample: str) -> str | None:
    telling = [word.lower() for word in _TELLING.findall(sample)]
    if len(telling) < _LEAST_TELLING:
        return None
    if len(list(filter(_ENGLISH.fullmatch, telling))) >= _ENGLISH_SHARE * len(telling):
        return "en"  # most English ends here, and never loads the identifier, which takes half a second
    by_all, by_telling = _weights(_WORD.findall(sample.lower())), _weights(telling)
    best = max(by_all, key=by_all.__getitem__)
    is_clear = all(weights[best] >= _LEAST_ODDS * weights["en"] for weights in (by_all, by_telling))
    return best if best == "en" or is_clear else None


def _weights(words: list[str]) -> dict[str, float]:
    ranked = _identifier().rank(" ".join(dict.fromkeys(words)))  # a word says no more for standing twice
    return {code: chance * _HEAD_START if code in _WIDELY_WRITTEN else chance for code, chance in ranked}


@cache
def _identifier() -> Any:
    """The library's own loader unpacks the model into a temporary file, and asking must need no disk."""
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

    with np.load(io.BytesIO(lzma.decompress((MODEL_DIR / MODEL_FILE).read_bytes()))) as model:
        moves, rows, features = (memoryview(model[name]) for name in ("nextmove", "nextmove_row", "out_feat"))
        languages = model["classes"].tolist()
        return LanguageIdentifier(model["ptc"], model["pc"], languages, moves, features, norm_probs=True, tk_row=rows)
