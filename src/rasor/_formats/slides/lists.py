"""The bullets and numbers that PowerPoint draws before paragraphs."""

from collections.abc import Iterator

from rasor._formats.archives import Element, local_name
from rasor._formats.drawings import DRAWING, paragraph_text
from rasor._formats.flow.numerals import numeral

_STYLES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_AROUND = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


def marked_paragraphs(shape: Element, has_bullets: bool) -> Iterator[tuple[str, str, bool]]:
    """Each paragraph's number, its text, and whether it is a list's item. `has_bullets` is the shape's default."""
    counts: dict[int, tuple[object, int]] = {}  # at each level, the numbering and how far it has come
    for paragraph in shape.iterfind(f"{{*}}txBody/{DRAWING}p"):
        if not (text := paragraph_text(paragraph)):
            continue
        look = paragraph.find(DRAWING + "pPr")
        level = 0 if look is None else min(int(look.get("lvl", 0)), 8)
        marks = {local_name(mark): mark for mark in paragraph.iterfind(f"{DRAWING}pPr/*")}
        earlier = counts.get(level)
        counts = {above: count for above, count in counts.items() if above < level}
        if (numbering := marks.get("buAutoNum")) is None:
            yield "", text, "buChar" in marks or "buBlip" in marks or (has_bullets and "buNone" not in marks)
            continue
        kind = (numbering.get("type", ""), min(int(numbering.get("startAt", 1)), 32767))
        counts[level] = (kind, earlier[1] + 1 if earlier and earlier[0] == kind else kind[1])
        yield _number(counts[level][1], kind[0]), text, True


def _number(count: int, scheme: str) -> str:
    """`scheme` is a name such as "romanLcParenR"."""
    style = next((style for start, style in _STYLES.items() if scheme.startswith(start)), "decimal")
    around = next((around for end, around in _AROUND.items() if scheme.endswith(end)), "{}.")
    return around.format(numeral(count, style))
