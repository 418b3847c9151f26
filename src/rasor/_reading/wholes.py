"""Rules that keep a value whole: an answer cuts no identifier or name, and leaves out Markdown's marks."""

from collections.abc import Iterator

import numpy as np
import regex

Place = tuple[int, int]

_REACH = 300  # characters by which an identifier, or a pair of marks, may stick out of the text that is looked at
_PART = r"(?:\d++(?:[.,]\d++)++|[^\W_]++)"
_CHAIN = regex.compile(rf"(?<![^\W_]|\d[.,]){_PART}(?:(?:[-/]|_{{1,2}}){_PART})++")
# Prose joins words too, as in "1990-95", "5-year", "F-16" or "$950/month", and a part of those may be the answer.
_LIKE_A_CODE = regex.compile(
    r"""_                                      # invoice_number_1
      | ^\p{Lu}[\p{Lu}\d]*+[-/].*\d{3}         # KT-20417
      | (?<![^-/])0\d{2,}+(?![^-/])            # 2031/0008
      | [-/].*[-/]\d{5}|^\d{5}.*[-/].*[-/]     # 7-b-40417
      | ^(?=.*(?<!\d)\d{3}(?!\d))\d++(?:-\d++){2,}$  # 555-210-4417
    """,
    regex.VERBOSE,
)
_LEGAL_FORM = regex.compile(
    r"(?<=\b\p{Lu}\w*) (?:GmbH|Ltd|LLC|LLP|Inc|PLC|plc|BV|NV|AG|SARL|SAS|SpA|Srl|Lda|Ltda)(?![\w'’-])"
)
# As in "the laws of England and Wales". In "the laws of Ohio and Buyer agrees", the second name opens a clause.
_JURISDICTION = regex.compile(
    r"""(?<=\b(?i:laws?|courts?)\s(?i:of\s(?:the\s\w+\sof\s)?))\p{Lu}\w+\s(?i:and|&)\s\p{Lu}\w++
        (?=[.,;:)]|\s*$|\s(?i:and|as|in|without|which|shall\s(?:apply|have|govern)|have|appl\w+|govern)\b)""",
    regex.VERBOSE,
)
_EMPHASIS = regex.compile(
    r"(?<![\w*`~\\])(?P<open>\*{1,3}|_{1,3}|`)(?![\s*_`])[^\n]{1,300}?(?<![\s*_`\\])(?P<close>(?P=open))(?![\w*`])"
)
_LINK = regex.compile(r"(?P<open>!?\[)[^\[\]\n]{0,300}+(?P<close>\]\()(?:[^()\n]|\([^()\n]*+\)){0,2000}+(?P<end>\))")


def whole_values(
    text: str, starts: np.ndarray, ends: np.ndarray, first: np.ndarray, last: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each span's first and last token, moved out to an identifier's ends and in past marks, and True if it is whole.

    `starts` and `ends` are the tokens'. Were a piece only masked, its probability would go to unrelated spans.
    """
    near = _widened(text, int(starts[0]), int(ends[-1]))
    links = list(_LINK.finditer(text, *near))
    marks = [*_emphasis(text, *near), *(link.span(part) for link in links for part in ("open", "close", "end"))]
    opens, closes = np.tile(np.arange(len(starts)), (2, 1))
    for start, end in sorted(marks):
        inside = np.flatnonzero((ends > start) & (starts < end))
        if len(inside):
            opens[np.isin(opens, inside)] = inside[-1] + 1
            closes[inside] = closes[inside[0] - 1] if inside[0] else -1
    for start, end in _never_cut(text, *near):
        inside = np.flatnonzero((ends > start) & (starts < end))
        if len(inside):
            is_cut = starts[inside[0]] > start or ends[inside[-1]] < end  # by the window's edge
            opens[inside], closes[inside] = (len(starts), -1) if is_cut else inside[[0, -1]]
    for form in _LEGAL_FORM.finditer(text, *near):
        if len(own := np.flatnonzero(ends == form.end())):
            closes[ends == form.start()] = own[-1]
    is_whole = opens[first] <= closes[last]
    first, last = np.where(is_whole, opens[first], first), np.where(is_whole, closes[last], last)
    # A link's text and its target are apart.
    fences = sorted(link.start(part) for link in links for part in ("close", "end"))
    pieces = np.searchsorted(fences, starts, side="right")
    return first, last, is_whole & (pieces[first] == pieces[last])


def _never_cut(text: str, start: int, end: int) -> list[Place]:
    codes = [chain for chain in _CHAIN.finditer(text, start, end) if _LIKE_A_CODE.search(chain[0])]
    return [match.span() for match in (*codes, *_JURISDICTION.finditer(text, start, end))]


def without_markup(text: str, start: int, end: int) -> str:
    """`text[start:end]` as a person sees it: "Acme Ltd" for the words of "**Acme** Ltd"."""
    near, pieces = _widened(text, start, end), []
    for left, right in sorted([*_emphasis(text, *near), *(link.span("open") for link in _LINK.finditer(text, *near))]):
        if start <= left and right <= end:
            pieces.append(text[start:left])
            start = right
    return "".join(pieces) + text[start:end]


def _emphasis(text: str, start: int, end: int) -> Iterator[Place]:
    for match in _EMPHASIS.finditer(text, start, end, overlapped=True):
        yield match.span("open")
        yield match.span("close")


def _widened(text: str, start: int, end: int) -> Place:
    return max(0, start - _REACH), min(len(text), end + _REACH)
