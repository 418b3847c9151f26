"""The text of Office's shapes (DrawingML), as on a slide or over a sheet."""

from collections.abc import Iterator

from rasor._formats.archives import Element, local_name, whole_number
from rasor._formats.flow.equations import omml
from rasor._formats.flow.lines import Line
from rasor._formats.flow.symbols import signs_of
from rasor._formats.marks import SMALLEST_TYPE, Mark

DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
UNSEEN = "unseen"  # an attribute that is put on a run which has the colour of what is behind it


def paragraph_text(paragraph: Element) -> str:
    line = Line()
    for run in paragraph:
        if local_name(run) == "br":
            line.add("\n")
        elif local_name(run) in ("r", "fld"):
            _add_run(run, line)
        elif (equation := next(run.iter("{*}oMath"), None)) is not None:
            line.add(omml(equation), "apart")
    return line.take(0)


def _add_run(run: Element, line: Line) -> None:
    text, look = run.findtext(DRAWING + "t", ""), run.find(DRAWING + "rPr")
    if look is None:
        return line.add(text)
    for font in look.iterchildren(DRAWING + "latin", DRAWING + "sym"):
        signs = signs_of(font.get("typeface")) or {}
        # The font for symbols draws only the characters that have no meaning of their own.
        is_for_all = local_name(font) == "latin"
        text = "".join(each.translate(signs) if is_for_all or each >= "\uf000" else each for each in text)
    height = look.get("baseline") or "0"
    line.add(text, "" if height.startswith("0") else "lowered" if height[0] == "-" else "raised", mark=_mark(look))


def _mark(look: Element) -> Mark:
    if look.get("strike", "noStrike") != "noStrike":
        return "struck"
    is_clear = look.find(DRAWING + "noFill") is not None or look.find("{*}solidFill/*/{*}alpha[@val='0']") is not None
    is_outlined = look.find("{*}ln/{*}solidFill") is not None
    is_tiny = 0 < whole_number(look.get("sz"), 0) < 100 * SMALLEST_TYPE
    return "invisible" if look.get(UNSEEN) or is_tiny or (is_clear and not is_outlined) else ""


def body_text(holder: Element) -> str:
    """All the paragraphs in it, a line each."""
    return "\n".join(filter(None, map(paragraph_text, holder.iter(DRAWING + "p"))))


def shape_texts(drawing: Element) -> Iterator[str]:
    for body in drawing.iter("{*}txBody"):
        if not any(local_name(holder) == "Fallback" for holder in body.iterancestors()) and (text := body_text(body)):
            yield text
