"""Pages as one document: what runs on from one column or page to the next is joined."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from rasor._document.document import Document
from rasor._formats.page import BROKEN, Page, Row, Table, merged
from rasor._structure.builder import DocumentBuilder
from rasor._structure.pages.columns import regions
from rasor._structure.pages.fields import join_lined_fields
from rasor._structure.pages.hyphens import Hyphens
from rasor._structure.pages.long_tables import as_continuation, write_table
from rasor._structure.pages.margins import take_margins
from rasor._structure.pages.paragraphs import Body, Paragraph, Part, joint, parts_of, usual_step
from rasor._structure.pages.ruled import take_ruled_tables
from rasor._structure.pages.unruled import with_tables
from rasor._structure.pages.wording import breaks_off, ends_a_sentence, runs_on

_SECTION_NUMBER = re.compile(r"[A-Z\d]\d?((?:\.\d+)*)\.? ")
_CAPTION = re.compile(r"(?:Figure|Fig\.|Table) \d[\d.]*[.:]?\s[A-Z(–—-]")
_SAMPLED_PAGES = 20
_MOST_INTERRUPTIONS = 12  # notes, captions and tables between the halves of a sentence


@dataclass
class _Chain:
    """The pieces of one paragraph or table, each with its page."""

    parts: list[Part] = field(default_factory=list)
    pages: list[int] = field(default_factory=list)


def document_of(pages: list[Page]) -> Document:
    body = _body(pages)
    hyphens = Hyphens([run for page in pages for run in page.runs])
    margins = take_margins(pages, body.size)
    chains: list[_Chain] = []
    for page in pages:
        for parts in _columns(page, body):
            _add(chains, parts, page.number, body)
    builder = DocumentBuilder()
    for chain in chains:
        _write(builder, chain, hyphens)
    builder.leave_sections()
    notes: dict[str, int] = {}
    for text, number in [*((note, page.number) for page in pages for note in page.notes), *margins]:
        notes.setdefault(text, number)
    for text, builder.page in notes.items():
        builder.paragraph(hyphens.mend(text), "note")
    return builder.build()


def _body(pages: list[Page]) -> Body:
    letters: Counter[tuple[float, bool]] = Counter()
    for page in pages:
        for run in page.runs:
            letters[round(run.size, 1), run.bold] += len(run.text)
    size, bold = max(letters, key=letters.__getitem__, default=(10.0, False))
    return Body(size, usual_step((page.runs for page in pages[:: len(pages) // _SAMPLED_PAGES + 1]), size), bold)


def _columns(page: Page, body: Body) -> Iterator[list[Part]]:
    page.level_rules, page.upright_rules = merged(page.level_rules), merged(page.upright_rules)
    ruled = take_ruled_tables(page)
    join_lined_fields(page)
    for rows in regions(page.runs):
        items: list[Row | Table] = []
        loose: list[Row] = []
        for row in rows:
            if text := [run for run in row if run not in ruled]:
                loose.append(text)
            if len(text) < len(row):
                items += [*with_tables(loose, page.level_rules), *(ruled[run] for run in row if run in ruled)]
                loose = []
        items += with_tables(loose, page.level_rules)
        yield parts_of(items, body)


def _is_inset(part: Part, body: Body) -> bool:
    """It may stand in the middle of a sentence that runs on to the next column."""
    if not isinstance(part, Paragraph):
        return True
    return part.kind == "note" or bool(_CAPTION.match(part.text)) or part.lines[0].size < 0.93 * body.size


def _add(chains: list[_Chain], parts: list[Part], page: int, body: Body) -> None:
    """A column's parts. Those at its top may go on with what an earlier column began."""
    recent, is_first = chains[-_MOST_INTERRUPTIONS:], True
    for part in parts:
        chain, piece = _begun(recent, part, page, body, is_first) or (_Chain(), part)
        if not chain.parts:
            chains.append(chain)
            recent, is_first = recent * _is_inset(part, body), False
        elif isinstance(part, Table) or piece is part:
            recent = []
        chain.parts.append(piece)
        chain.pages.append(page)


def _begun(chains: list[_Chain], part: Part, page: int, body: Body, is_first: bool) -> tuple[_Chain, Part] | None:
    """The paragraph or table that this part goes on with, and the part as a piece of that."""
    if isinstance(part, tuple):
        return None
    is_mid_sentence = isinstance(part, Paragraph) and part.text[0].islower()
    for chain in reversed(chains):
        last = chain.parts[-1]
        if isinstance(last, Table):
            if is_first and page > chain.pages[0] and (piece := as_continuation(last, part)):
                return chain, piece
            if not is_mid_sentence:
                break
        elif isinstance(last, Paragraph) and isinstance(part, Paragraph) and _continues(last, part, is_first):
            return chain, part
        elif not _is_inset(last, body) or (isinstance(last, tuple) and not is_mid_sentence):
            break
    return None


def _continues(last: Paragraph, part: Paragraph, is_next: bool) -> bool:
    if last.kind == "note" or abs(part.lines[0].size / last.lines[-1].size - 1) > 0.07:
        return False
    if part.kind == "item":
        return part.text[0] == "(" and part.text[1].isdigit() and last.text[-1].isalpha() and last.is_full
    if last.kind == "heading" or part.kind != "paragraph":
        return breaks_off(last.text)
    if _CAPTION.match(part.text):
        return False
    if ends_a_sentence(last.text):
        return last.is_full and part.text[0].islower() and is_next
    is_prose = last.is_full or (last.lines[-1].text.count(" ") > 4 and last.text[-1].islower())
    if is_next:
        return is_prose or runs_on(last.text, part.text)
    return is_prose and (part.text[0].islower() or (breaks_off(last.text) and len(part.lines) > 1))


def _write(builder: DocumentBuilder, chain: _Chain, hyphens: Hyphens) -> None:
    first, builder.page = chain.parts[0], chain.pages[0]
    if isinstance(first, Table):
        pieces = zip(chain.parts, chain.pages, strict=True)
        write_table(builder, [(part, page) for part, page in pieces if isinstance(part, Table)], hyphens)
    elif isinstance(first, Paragraph):
        texts = [part.text for part in chain.parts if isinstance(part, Paragraph)]
        for number in range(len(texts) - 1):
            if (text := texts[number]).endswith(BROKEN):  # the whole word stands on the page where it begins
                rest, space, texts[number + 1] = texts[number + 1].partition(" ")
                texts[number], texts[number + 1] = text + rest, space + texts[number + 1]
            else:
                texts[number + 1] = joint(text) + texts[number + 1]
        if first.kind == "heading":
            builder.heading(hyphens.mend(texts[0]), _level(first))
        else:
            builder.paragraph(hyphens.mend(texts[0]), first.kind)
        for builder.page, text in zip(chain.pages[1:], texts[1:], strict=True):
            builder.extend(hyphens.mend(text))
    else:
        builder.field(*map(hyphens.mend, first))


def _level(heading: Paragraph) -> int:
    """Larger type stands above smaller. In one size, "2" stands above "2.1", and capitals above small letters."""
    number = _SECTION_NUMBER.match(heading.text)
    depth = min(number[1].count("."), 7) if number else 0 if heading.text.isupper() else 8
    return 10 * (1000 - round(heading.lines[0].size)) + depth
