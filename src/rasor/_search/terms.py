"""The terms by which a passage is found: stemmed words, without case, accents or the commonest words."""

import re
import threading
import unicodedata

import Stemmer

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"  # each character is a term
_TERM = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
_ACCENTS_AND_SOFT_HYPHENS = re.compile("[\u0300-\u036f\u00ad]")
_COMMON = (
    "a an and are as at be been by did do does for from had has have how in is it its many much of on or s that the "
    "their there these they this to was were what when where which who whom whose why with"
)
STOP_WORDS = frozenset(_COMMON.split())
_local = threading.local()  # threads must not share a stemmer


def terms_of(text: str) -> list[str]:
    if not text.isascii():
        text = _ACCENTS_AND_SOFT_HYPHENS.sub("", unicodedata.normalize("NFKD", text))
    return stems_of([word for word in _TERM.findall(text.casefold()) if word not in STOP_WORDS])


def stems_of(words: list[str]) -> list[str]:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 100_000)
    return _local.stemmer.stemWords(words)
