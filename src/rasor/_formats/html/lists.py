"""The numbers of an HTML list, and the terms of a list of definitions."""

from selectolax.lexbor import LexborNode

from rasor._formats.archives import whole_number
from rasor._formats.flow.numerals import BY_FIRST, numeral
from rasor._formats.html.styles import Attributes
from rasor._formats.parts import LONGEST_LABEL, Control, Field, Paragraph, Part

_LONGEST_VALUE = 300  # characters; a longer definition is running text
_STYLES = {"decimal": "decimal", "decimal-leading-zero": "decimalZero", "lower-greek": "lowerGreek", "none": "none"}
_STYLES |= dict.fromkeys(("disc", "circle", "square"), "bullet")
_STYLES |= {
    f"{case}-{name}": case + style
    for case in ("lower", "upper")
    for name, style in (("alpha", "Alpha"), ("latin", "Alpha"), ("roman", "Roman"))
}


class Counter:
    def __init__(self, node: LexborNode, attributes: Attributes, style: dict[str, str]) -> None:
        self._style = _style(attributes, style) or ("decimal" if node.tag == "ol" else "bullet")
        self._step = -1 if "reversed" in attributes else 1
        first = sum(item.tag == "li" for item in node.iter()) if self._step < 0 else 1
        self._next = whole_number(attributes.get("start"), first)

    def marker(self, attributes: Attributes, style: dict[str, str]) -> str:
        """Count an item, and give its number or bullet."""
        number = whole_number(attributes.get("value"), self._next)
        self._next = number + self._step
        written = _style(attributes, style) or self._style
        return {"bullet": "•", "none": ""}.get(written, f"{numeral(number, written)}.")


def _style(attributes: Attributes, style: dict[str, str]) -> str | None:
    words = (style.get("list-style-type") or style.get("list-style") or "").split()
    return next((_STYLES[word] for word in words if word in _STYLES), BY_FIRST.get(attributes.get("type") or ""))


def defined(entries: list[tuple[str, list[Part]]]) -> list[Part]:
    """From the `dt` and `dd` elements of a list, each with its parts. A term and a short definition are a field."""
    parts: list[Part] = []
    term, is_new = None, False
    for tag, content in entries:
        only = content[0] if len(content) == 1 else None
        if tag == "dt":
            is_new = isinstance(only, Paragraph) and len(only.text) <= LONGEST_LABEL
            term = only.text if is_new and isinstance(only, Paragraph) else None
        elif tag == "dd" and term and (value := _value(content)) is not None:
            content = [Field(term, value)]
            del parts[len(parts) - is_new :]
            is_new = False
        elif content:
            term, is_new = None, False
        parts += content
    return parts


def _value(content: list[Part]) -> str | None:
    match content:
        case []:
            return ""
        case [Paragraph(pieces=["", Control(text), ""])] | [Paragraph(text=text, pieces=[], number="")] if (
            len(text) <= _LONGEST_VALUE
        ):
            return text
    return None
