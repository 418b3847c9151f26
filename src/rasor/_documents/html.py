"""The text that a browser would show of an HTML file, as paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from rasor._documents.file import File
from rasor._documents.tables import table_paragraphs
from rasor._errors import RasorError
from rasor._text.document import Document
from rasor._text.words import has_words

_DEEPEST = 2000

_UNSEEN = re.compile("script|style|template|noscript|svg|iframe|noframes|select|datalist")
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|button|caption|center|d[dlt]|details|dialog|div|fieldset|figcaption|figure"
    "|footer|form|h[1-6r]|header|legend|li|main|nav|[ou]l|option|p|pre|section|summary|table|textarea|title"
)
_NEEDS_NO_END = re.compile(
    b"a|area|base|br|col|colgroup|d[dt]|embed|font|hr|img|input|li|link|meta|optgroup|option|p|param|r[pt]|source"
    b"|t[dhr]|tbody|tfoot|thead|track|wbr"
)
_TAG = re.compile(rb"<(/?)([a-zA-Z][\w:-]*+)[^<>]*+(?<!/)>")


def read(file: File) -> Document:
    """Bytes are in the encoding that they declare, or else UTF-8."""
    markup, name, warn = file.text() if file.encoding else file.content, file.name, file.warn
    too_deep = RasorError(f"{name} is nested too deeply; save it as text")
    if _too_deep(markup if isinstance(markup, bytes) else markup.encode(errors="replace")):
        raise too_deep
    try:
        root = LexborHTMLParser(markup, encoding=True).root
        text = "\n\n".join(_paragraphs(root)) if root else ""
    except RecursionError as error:  # tables within tables
        raise too_deep from error
    if "\ufffd" in text:
        warn(f"{name} has characters that could not be read; name its --encoding")
    if not has_words(text) and markup.strip():
        raise RasorError(f"{name} holds no text; if scripts draw the page, print it to PDF from a browser")
    return Document(text)


def _too_deep(markup: bytes) -> bool:
    """Checked beforehand, because the parser's time grows with the square of the depth."""
    still_open: Counter[bytes] = Counter()
    depth = 0
    for match in _TAG.finditer(markup):
        tag, step = match[2].lower(), -1 if match[1] else 1
        if not _NEEDS_NO_END.fullmatch(tag) and still_open[tag] + step >= 0:
            still_open[tag] += step
            if (depth := depth + step) > _DEEPEST:
                return True
    return False


def _paragraphs(root: LexborNode) -> list[str]:
    paragraphs: list[str] = []
    pieces: list[str] = []
    waiting: list[LexborNode | None] = [None, root]  # None is the edge of a block
    while waiting:
        node = waiting.pop()
        if node is None:
            lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
            paragraphs += filter(None, ["\n".join(filter(None, lines))])
            pieces.clear()
        elif node.is_text_node:
            pieces.append((node.text_content or "").replace("\n", " "))
        elif not node.is_element_node or _UNSEEN.fullmatch(tag := node.tag or "") or _hidden(node):
            continue
        elif pieces and _BLOCK.fullmatch(tag):
            waiting += [node, None]
        elif tag == "br":
            pieces.append("\n")
        elif tag == "pre":
            paragraphs += filter(None, [node.text().strip()])
        elif tag == "table":
            paragraphs += _table(node)
        else:
            waiting += [None] * bool(_BLOCK.fullmatch(tag)) + list(node.iter(include_text=True))[::-1]
    return paragraphs


def _hidden(node: LexborNode) -> bool:
    return node.attributes.get("hidden", "until-found") != "until-found"


def _table(table: LexborNode) -> Iterator[str]:
    rows: list[list[LexborNode]] = []
    for part in table.iter():
        if part.tag == "caption":
            yield from _paragraphs(part)
        else:
            shown = (row for row in part.iter() if row.tag == "tr" and not _hidden(row))
            rows += [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in shown]
    marked = bool(rows) and all(cell.tag == "th" for cell in rows[0][1:])
    yield from table_paragraphs([[_paragraphs(cell) for cell in row] for row in rows], marked)
