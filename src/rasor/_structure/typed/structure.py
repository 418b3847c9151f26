"""From plain text or Markdown to blocks."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from msgspec.structs import replace

from rasor._structure.blocks import Block, Outline
from rasor._structure.tables import cell_blocks
from rasor._structure.typed.fields import fields_at
from rasor._structure.typed.lines import Piece, lines_of
from rasor._structure.typed.markdown import with_left_out
from rasor._structure.typed.tables import tables_in

_HASHES = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.{0,200}?)(?:[ \t]++#+)?[ \t]*")
_UNDERLINE = re.compile(r" {0,3}([=~^-])\1{2,}[ \t]*")
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})[\w+ -]*")
_ITEM = re.compile(r"\s{0,12}(?:[-*+•◦▪]|\(?\d{1,3}(?:\.\d{1,3})*[.)]|\(?[a-z]\)|\([ivx]+\))\s")
_NUMBERED_TITLE = re.compile(
    r"(?:(?:ARTICLE|Article|SECTION|Section|CHAPTER|Chapter) [\dIVXL]+|\d{1,2}(?=[. ]))((?:\.\d+)*)\W+[A-Z]"
)
_LONGEST_TITLE = 70


def find_blocks(text: str, start: int, end: int) -> Iterator[Block]:
    return with_left_out(_blocks(text, start, end), text, start, end)


def _blocks(text: str, start: int, end: int) -> Iterator[Block]:
    outline, paragraphs = Outline(), _paragraphs(text, start, end)
    first = list(islice(paragraphs, 2))
    if len(first) == 1 and len(first[0][0]) == 1:  # a lone line shows no layout
        line = first[0][0][0].part(0)
        yield Block("paragraph", line.start, line.end)
        return
    for lines, is_code in chain(first, paragraphs):
        if not is_code and (heading := _heading(lines)):
            title, level = heading
            outline.enter(title.text, level)
            yield Block("heading", title.start, title.end, outline.section)
        else:
            yield from line_blocks(lines, Block("paragraph", 0, 0, outline.section))


def _paragraphs(text: str, start: int, end: int) -> Iterator[tuple[list[Piece], bool]]:
    """Runs of lines with no blank one. A Markdown heading is a run of its own. Each says if it is fenced code."""
    run: list[Piece] = []
    opened = ""
    for line in lines_of(text, start, end):
        blank, fence, is_code = not line.text.strip(), _FENCE.fullmatch(line.text), bool(opened)
        if fence and (
            not fence[1].startswith(opened) or (not opened and len(run) == 1 and _is_underlined([*run, line]))
        ):
            fence = None
        hashed = not is_code and _HASHES.fullmatch(line.text)
        if run and (fence or blank or hashed):
            yield run, is_code
            run = []
        if fence:
            opened = "" if opened else fence[1]
        elif not blank:
            run.append(line)
            if hashed or (len(run) == 2 and not is_code and _is_underlined(run)):
                yield run, False
                run = []
    if run:
        yield run, bool(opened)


def _is_underlined(lines: list[Piece]) -> bool:
    """A table's header has a rule beneath it too, but wide gaps within it."""
    title = lines[0].text.strip()
    return (
        bool(_UNDERLINE.fullmatch(lines[1].text))
        and len(title) <= _LONGEST_TITLE
        and not re.search(r"\s\s|[\t|:]", title)
    )


def _heading(lines: list[Piece]) -> tuple[Piece, int] | None:
    title = lines[0].part(0)
    if len(lines) == 2 and _is_underlined(lines):
        return title, 1 + "=-~^".index(lines[1].text.strip()[0])
    if len(lines) > 1:
        return None
    if hashed := _HASHES.fullmatch(lines[0].text):
        return lines[0].part(*hashed.span(2)), len(hashed[1])
    if len(title.text) > _LONGEST_TITLE or title.text[-1] in ".,;:" or ":" in title.text:
        return None
    words = [word for word in title.text.split() if len(word) > 3]
    if (numbered := _NUMBERED_TITLE.match(title.text)) and all(not word[0].islower() for word in words):
        return title, 7 + numbered[1].count(".")  # beneath any marked heading
    return (title, 7) if title.text.isupper() and words and not re.search(r"\d|\s\s", title.text) else None


def line_blocks(lines: Sequence[Piece], like: Block) -> Iterator[Block]:
    """One paragraph's tables, fields, list items and running text. They take their place and kind from `like`."""
    running: Block | None = None
    tables, number = tables_in(lines), 0
    while number < len(lines):
        table = tables.get(number)
        found = cell_blocks(table.places, like) if table else []
        taken = table.lines if table and found else 1
        for label, value in [] if found else fields_at(lines, number):
            found.append(replace(like, kind="label", start=label[0], end=label[1], row=label[0]))
            if value:
                found.append(replace(like, kind="value", start=value[0], end=value[1], row=label[0]))
                taken = max(1, bisect_left(lines, value[1], key=lambda line: line.start) - number)
        line, is_item = lines[number].part(0), _ITEM.match(lines[number].text)
        if running and (found or is_item):
            yield running
            running = None
        if found:
            yield from found
        elif line.text:
            running = replace(
                running or replace(like, kind="item" if is_item else like.kind, start=line.start), end=line.end
            )
        number += taken
    if running:
        yield running
