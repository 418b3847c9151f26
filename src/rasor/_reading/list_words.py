"""The words that make a list in each language, as regular expressions."""

from functools import cache
from typing import NamedTuple

import regex


class _Words(NamedTuple):
    ands: str
    ors: str
    between: str
    leading: str  # what may stand before an item
    describing: str  # what opens a part that only describes the one before it


_WORDS = {
    "en": _Words(
        "and|as well as|along with",
        "and/or|or",
        "between",
        "the|by|both|later|then",
        "who|which|whose|where|with|including|such as|but|while|although|as|in|on|at",
    ),
    "de": _Words(
        "und|sowie|als auch",
        "und/oder|oder|bzw[.]",
        "zwischen",
        "d(?:e[mnrs]|ie|as)|eine?[mnrs]?|von|sowohl|später|dann",
        r"d(?:er|ie|as)(?= \p{Ll}++(?<!e[mnrs]?)\b)|welche[mnrs]?|dessen|deren|wo|mit|darunter|aber|wobei|dass"
        "|als|i[mn]",
    ),
    "fr": _Words(
        "et(?! al\\b)|ainsi que",
        "et/ou|ou",
        "entre",
        "l[ae]|les|par|puis",
        "qui|que|dont|où|avec|y compris|mais|comme|dans|en|à",
    ),
    "es": _Words(
        "y|e|así como|junto con",
        "y/o|o|u",
        "entre",
        "el|la|l[ao]s|por|luego",
        "que|quien|cuy[ao]s?|donde|con|pero|aunque|como|en",
    ),
    "it": _Words(
        "ed?|nonché",
        "e/o|od?|oppure",
        "[tf]ra",
        "il|l[aeo]|i|gli|da|poi",
        "che|cui|dove|con|ma|mentre|come|in|nel",
    ),
    "nl": _Words(
        "en|alsmede|evenals",
        "en/of|of",
        "tussen",
        "de|het|door|zowel|later|dan",
        "die|dat|waar|met|waaronder|zoals|maar|terwijl|als|in|op",
    ),
    "pt": _Words(
        "e|bem como|assim como",
        "e/ou|ou",
        "entre",
        "[ao]s?|por|pel[ao]s?|depois",
        "que|cuj[ao]s?|onde|com|incluindo|mas|como|em|n[ao]",
    ),
}
_SEPARATOR = r"""(?x:
      (?: \([^()]{0,200}\) | \[[^\[\]]{0,200}\] | “[^“”]{0,120}” | (?<!\w)"[^"]{0,120}"(?!\w) | ``.{0,120}?''
        | „[^„“]{0,120}“ | «[^«»]{0,120}»
        | \b(?:BETWEEN)\s(?:\S+\s){0,3}?\S*\d\S*\s(?:\S+\s)?(?-x:AND)\b
        | ,\s*(?:Inc|Ltd|LLC|L\.?L\.?[CP]|L\.?P|Jr|Sr|Esq|Ph\.?D|N\.A|S\.A|P\.C|D\.C|etc|respectively)\b
      ) (*SKIP)(*FAIL)
    | \s{0,9}[,;]?(?<!\w-)\s{1,9} (?P<last>(?-x:OR|AND)) \s{1,9}
    | \s{0,9}(?:,(?!\d{3}\b)|;)\s{1,9})"""


class ListWords:
    def __init__(self, own: _Words) -> None:
        opening = rf"""(?:(?:{own.leading}|\(\w{{1,3}}\))\s+|l['’]|["“„«'‘`]+\s*)*"""
        self.opening = regex.compile(opening)
        self.name_opens = regex.compile(rf"{opening}\p{{Lu}}")
        self.number_opens = regex.compile(rf"{opening}\p{{Sc}}?\d")
        self.describes = regex.compile(rf"(?:{own.describing})\b")
        self.is_or = regex.compile(own.ors).fullmatch
        separator = _SEPARATOR.replace("BETWEEN", own.between).replace("OR", own.ors).replace("AND", own.ands)
        self.separator = regex.compile(separator, regex.DOTALL)
        self.closing = regex.compile(
            rf"(?r)(?:[,;](?:\s+(?:{own.ands}|{own.ors}))?|(?<!\b(?:\p{{L}}|Inc|Ltd|Co|Corp|Jr|Sr))\.)\s*$"
        )


@cache
def list_words(language: str | None) -> ListWords:
    """Those of English, for a language that has none here."""
    return ListWords(_WORDS.get(language or "en", _WORDS["en"]))


# A question is too short to tell its language, but these words are in no English one.
FOREIGN_FOR_SEVERAL = regex.compile(
    r"""^\W*(?:nenne|liste|énumère|citez?\ les|enumera|elenca|noem)\b
      | \b(?:wer|was|welche[ns]?)\ (?:sind|waren)\b
      | \bwelche\ (?!\w+(?<!en)\ (?:ist|war|hat|wird)\b)\w+[ens]\b
      | \b(?:quel(?:le)?s|qui\ (?:sont|étaient)|cu[aá]les|qui[eé]nes|qué\ \w+[aeo]s|quali|chi\ (?:sono|erano))\b
      | \b(?:quais|quem\ (?:são|foram|eram)|(?:wie|wat)\ (?:zijn|waren)|welke\ \w+(?:en|s))\b""",
    regex.VERBOSE | regex.IGNORECASE,
)
FOREIGN_FOR_ONE = regex.compile(
    r"""^\W*(?:\w+\ )?(?:wann|warum|wie\ (?:hoch|viel|lang|oft)\w*|was\ ist|welche[mnrs]|quand|pourquoi|combien
      |quel(?:le)?|cu[aá]ndo|cu[aá]nt[ao]s?|cu[aá]l|quando|perché|quant[aeio]s?|quale?
      |wanneer|waarom|hoe(?:veel)?|wat\ is|welk)\b""",
    regex.VERBOSE | regex.IGNORECASE,
)
