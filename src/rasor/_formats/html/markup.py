"""From an HTML file's bytes to its tree."""

import re
from collections import defaultdict
from html import escape
from itertools import accumulate, islice, pairwise

import webencodings
from lxml import etree
from selectolax.lexbor import LexborHTMLParser, LexborNode

from rasor._errors import RasorError
from rasor._formats.archives import Element
from rasor._formats.file import File

_DEEPEST = 2000
_DEEPEST_EQUATION = 100
_FEW_UNCLOSED = 50  # tags of one name
_FEW_NODES = 12
_HEAD = 2**14  # bytes in which the encoding may be declared

_DECLARATION = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w.:-]+)""", re.I | re.S
)
_IS_XML = re.compile(r"\s*<\?xml\s")
_VOID = "area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr"
_CLOSED_AT_ONCE = re.compile(rf"<(?!(?:{_VOID})[\s/])([a-zA-Z][\w:-]*+)([^<>]*)/>", re.I)
_TAKES_ALL_AFTER_IT = re.compile(r"<(script|style|title|textarea|iframe)\b([^<>]*+)(?<=/)>(?!\s*</\1)", re.I)
_LITERAL = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)
_NEEDS_NO_END = re.compile(rf"{_VOID}|a|colgroup|d[dt]|font|li|optgroup|option|p|r[pt]|t[dhr]|tbody|tfoot|thead")
_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]*+)[^<>]*+(?<!/)>")


def decoded(file: File) -> str:
    """In the encoding that the file declares, as browsers understand its name: ISO-8859-1 has a euro sign."""
    labels = (match[1].decode() for match in _DECLARATION.finditer(file.content[:_HEAD]) if match[1])
    declared = next(filter(None, map(webencodings.lookup, labels)), None)
    if file.encoding or not declared or declared.name.startswith(("utf-16", "replacement", "x-user")):
        return file.text()
    text = webencodings.decode(file.content, declared)[0]
    if "\ufffd" in text and "\ufffd".encode() not in file.content:
        file.warn(f"{file.name} has characters that could not be read; name its --encoding")
    return text


def parsed(markup: str, name: str, is_xml: bool) -> LexborNode:
    if is_xml or _IS_XML.match(markup):
        markup = _LITERAL.sub(lambda match: escape(match[1], quote=False).replace("&gt;", ">"), markup)
        markup = _CLOSED_AT_ONCE.sub(r"<\1\2></\1>", markup)
    else:  # XHTML that is saved as HTML
        markup = _TAKES_ALL_AFTER_IT.sub(r"<\1\2></\1>", markup)
    if (root := LexborHTMLParser(_flattened(markup, name)).root) is None:
        raise too_deep(name)
    return root


def too_deep(name: str) -> RasorError:
    return RasorError(f"{name} is nested too deeply; save it as text")


def words_of(node: LexborNode) -> str:
    return " ".join(node.text().split())


def brief_text(node: LexborNode) -> str:
    """Empty for an element that holds much. Asking each of many nested elements for all its text would be slow."""
    inside = list(islice(node.traverse(include_text=True), _FEW_NODES + 1))
    return node.text() if len(inside) <= _FEW_NODES else ""


def as_xml(node: LexborNode, file_name: str, depth: int = 0) -> Element:
    """An equation's elements, as the other formats give them."""
    if depth > _DEEPEST_EQUATION:
        raise too_deep(file_name)
    name = (node.tag or "").rpartition(":")[2]
    copy = etree.Element(name if re.fullmatch("[a-z][a-z-]*", name) else "mrow")
    for key in {"open", "close"} & node.attributes.keys():
        copy.set(key, _NOT_IN_XML.sub(" ", node.attributes[key] or ""))
    if name in ("mi", "mn", "mo", "mtext", "ms"):
        copy.text = _NOT_IN_XML.sub(" ", node.text())
    else:
        copy.extend([as_xml(child, file_name, depth + 1) for child in node.iter() if child.is_element_node])
    return copy


def _flattened(markup: str, name: str) -> str:
    """The parser's time grows with the square of the depth, so that is seen to beforehand.

    Past a few tags that are never closed, each ends where the next like it begins. Browsers too stop nesting them.
    """
    still_open: defaultdict[str, list[int]] = defaultdict(list)
    steps = []  # of the depth, for the tags that are closed
    for match in _TAG.finditer(markup):
        if _NEEDS_NO_END.fullmatch(tag := match[2].lower()):
            continue
        if not match[1]:
            still_open[tag].append(match.start())
        elif still_open[tag]:
            steps += [(still_open[tag].pop(), 1), (match.start(), -1)]
    closed_depth = max(accumulate(step for _, step in sorted(steps)), default=0)
    if closed_depth + sum(min(len(starts), _FEW_UNCLOSED) for starts in still_open.values()) > _DEEPEST:
        raise too_deep(name)
    ends = sorted((start, f"</{tag}>") for tag, starts in still_open.items() for start in starts[_FEW_UNCLOSED:])
    return "".join(
        end + markup[start:stop] for (start, end), (stop, _) in pairwise([(0, ""), *ends, (len(markup), "")])
    )
