"""What an element and its style mean for the text in it."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from rasor._formats.flow.lines import Shift
from rasor._formats.flow.symbols import Signs, signs_of
from rasor._formats.html.colours import Paint
from rasor._formats.html.markup import brief_text
from rasor._formats.html.styles import Attributes
from rasor._formats.marks import Mark
from rasor._formats.parts import Kind

_UNSEEN = re.compile("script|style|template|noscript|svg|iframe|noframes|noembed|datalist|del|rp|rt|xml")
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|button|caption|center|d[dlt]|details|dialog|dir|div|fieldset|figcaption"
    "|figure|footer|form|h[1-6r]|header|hgroup|legend|li|main|menu|nav|[ou]l|p|pre|section|summary|table|t[dhr]|title"
)
_SHIFTS: dict[str, Shift] = {"sup": "raised", "super": "raised", "sub": "lowered"}
_NOTE = re.compile(r"\b(?:foot|end|rear)notes?\b")
_PAGE_BREAK = re.compile(r"\bpage(?:break|num|no)\b")
_LENGTH = re.compile(r"(-?)[\d.]*[1-9][\d.]*(?:%|[a-z]+)")
_ZERO = r"\s*:\s*0[a-z%]*\s*(?:[;!]|$)"
_NO_HEIGHT = re.compile(rf"(?<![\w-])(?:max-)?height{_ZERO}", re.IGNORECASE)
_QUOTED_MAIL = re.compile(r"(?:gmail|protonmail)_quote\b")
_CLIPPED = re.compile(r"overflow(?:-y)?\s*:\s*hidden", re.IGNORECASE)
_NOTHING_LEFT = re.compile(r"rect\((?:[ ,]*[01](?:px)?\b){4}\s*\)|inset\((?:50|100)%\)")
_PADDED = re.compile(r"padding[^;]*%")
_SPACED = re.compile(r"(?:margin|padding)-(?:left|right)\s*:\s*(?:[4-9]|[1-9]\d|(?:[1-3]|0?\.[3-9])[\d.]*r?em)")
_TICK = re.compile(
    r"yes|no|(?:not )?(?:included|available|supported)|check(?: ?mark)?|tick|cross|[✓✔✗✘]", re.IGNORECASE
)
_LONGEST_SCRIPT = 6  # characters, of text that is moved by a length


class Look(NamedTuple):
    """What passes from an element to those in it."""

    kind: Kind = "paragraph"
    level: int = 0
    shift: Shift = ""
    is_bold: bool = False
    is_visible: bool = True
    breaks: str = "none"  # or "lines" that are kept, or "all" white space
    signs: Signs | None = None
    is_struck: bool = False
    paint: Paint = Paint()

    @property
    def mark(self) -> Mark:
        return "struck" if self.is_struck else "invisible" if self.paint.is_invisible else ""


def is_hidden(node: LexborNode, tag: str, attributes: Attributes, style: dict[str, str]) -> bool:
    if _UNSEEN.fullmatch(tag):
        return True
    if tag in ("html", "body") or not (attributes or style or tag == "dialog"):
        return False  # a script shows a page that hides all of itself
    if attributes.get("aria-hidden") == "true" and (_holds_math(node.prev) or _holds_math(node.next)):
        return True  # an equation that is drawn from loose digits, beside the same one in MathML
    if _PAGE_BREAK.search(_roles(attributes)) and tag in ("span", "a") and 0 < len(brief_text(node)) < 20:
        return True
    if style.get("display") == "none" or style.get("mso-hide") == "all":
        return not _holds_math(node) or "a11y" not in (attributes.get("class") or "")
    if _NOTHING_LEFT.match(style.get("clip-path", "")) or _NOTHING_LEFT.match(style.get("clip", "")):
        # It is for screen readers, and may stand for a drawn equation or tick.
        return not (node.css_first("math") or _TICK.fullmatch(brief_text(node).strip()))
    own = attributes.get("style") or ""
    if _NO_HEIGHT.search(own) and _CLIPPED.search(own) and not _PADDED.search(own):  # as a mail hides its preview
        return True
    is_closed = tag == "dialog" and "open" not in attributes
    return is_closed or attributes.get("hidden", "until-found") != "until-found"


def is_quoted_mail(tag: str, attributes: Attributes) -> bool:
    """As mail programs mark the message that is answered."""
    names = attributes.get("class") or ""
    if tag == "blockquote":
        return attributes.get("type") == "cite" or bool(_QUOTED_MAIL.search(names))
    return "yahoo_quoted" in names


def stands_apart(attributes: Attributes, style: dict[str, str]) -> bool:
    """Whether a browser leaves a space beside this element, though the text has none."""
    return style.get("float") in ("left", "right") or bool(_SPACED.search(attributes.get("style") or ""))


def tick_of(attributes: Attributes) -> str:
    """What a picture of a tick or a cross says. Comparison tables have nothing else in their cells."""
    text = (attributes.get("alt") or attributes.get("aria-label") or "").strip()
    return text if _TICK.fullmatch(text) else ""


def is_block(tag: str, style: dict[str, str]) -> bool:
    display = style.get("display", "")
    if display.startswith("inline") and tag in ("div", "p"):
        return False
    return display in ("block", "flex", "grid", "list-item", "table", "table-row") or bool(_BLOCK.fullmatch(tag))


def look_of(node: LexborNode, tag: str, attributes: Attributes, style: dict[str, str], look: Look) -> Look:
    if tag in _SHIFTS:
        look = look._replace(shift=_SHIFTS[tag])
    elif tag in ("b", "strong"):
        look = look._replace(is_bold=True)
    elif tag == "pre":
        look = look._replace(breaks="all")
    elif tag == "title" or re.fullmatch("h[1-6]", tag):
        look = look._replace(kind="heading", level=0 if tag == "title" else int(tag[1]))
    elif tag == "li" and look.kind != "note":
        look = look._replace(kind="item")
    elif tag == "table":
        look = look._replace(kind="paragraph")
    if "line-through" in style.get("text-decoration", "line-through" * (tag in ("s", "strike"))):
        look = look._replace(is_struck=True)
    if attributes.get("role") == "heading":
        level = attributes.get("aria-level") or ""
        look = look._replace(kind="heading", level=int(level) if re.fullmatch("[1-9]", level) else 2)
    elif attributes and tag in ("aside", "div", "section", "li", "ol", "p") and _NOTE.search(_roles(attributes)):
        look = look._replace(kind="note")
    if font := style.get("font-family") or attributes.get("face"):
        look = look._replace(signs=signs_of(font))
    return _styled(node, tag, style, look) if style else look


def _styled(node: LexborNode, tag: str, style: dict[str, str], look: Look) -> Look:
    if "visibility" in style and tag not in ("html", "body") and style["visibility"] != "inherit":
        look = look._replace(is_visible=style["visibility"] not in ("hidden", "collapse"))
    if weight := style.get("font-weight"):
        look = look._replace(is_bold=weight in ("bold", "bolder", "600", "700", "800", "900"))
    if (spaces := style.get("white-space", "")).startswith(("pre", "break")) and look.breaks == "none":
        look = look._replace(breaks="lines" if spaces != "pre" or not is_block(tag, style) else "all")
    if not look.shift and not is_block(tag, style) and (shift := _shift(node, style)):
        look = look._replace(shift=shift)
    return look


def _shift(node: LexborNode, style: dict[str, str]) -> Shift:
    align = style.get("vertical-align", "")
    if align in ("super", "sub"):
        return _SHIFTS[align]
    rise = _LENGTH.fullmatch(align[:20])
    drop = _LENGTH.fullmatch(style.get("top", "")[:20]) if style.get("position") == "relative" else None
    is_raised = align in ("top", "text-top") or (rise and not rise[1]) or (drop and drop[1])
    return "raised" if is_raised and 0 < len(brief_text(node).strip()) <= _LONGEST_SCRIPT else ""


def _roles(attributes: Attributes) -> str:
    return " ".join(attributes.get(name) or "" for name in ("role", "epub:type", "class"))


def _holds_math(node: LexborNode | None) -> bool:
    first = node.first_child if node is not None and node.is_element_node else None
    return first is not None and first.tag == "math"
