"""Pages as one document: what runs on from one column or page to the next is joined."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from rasor._formats.page import Page, Row, merged
from rasor._formats.parts import Field
from rasor._structure.builder import Builder
from rasor._structure.pages.cells import PageTable
from rasor._structure.pages.columns import regions
from rasor._structure.pages.entries import fill_in
from rasor._structure.pages.fields import join_lined_fields
from rasor._structure.pages.hyphens import Hyphens
from rasor._structure.pages.long_tables import as_continuation, write_table
from rasor._structure.pages.margins import take_margins
from rasor._structure.pages.pairs import with_colons_paired
from rasor._structure.pages.paragraphs import Body, Paragraph, Part, joint, parts_of, usual_step
from rasor._structure.pages.repeats import Heads
from rasor._structure.pages.ruled import take_ruled_tables
from rasor._structure.pages.stacks import stacks_of
from rasor._structure.pages.unruled import with_tables
from rasor._text.located import join
from rasor._text.wording import breaks_off, ends_a_sentence, runs_on

_SECTION_NUMBER = re.compile(r"[A-Z\d]\d?((?:\.\d+)*)\.? ")
_CAPTION = re.compile(r"(?:Figure|Fig\.|Table) \d[\d.]*[.:]?\s[A-Z(–—-]")
_SAMPLED_PAGES = 20
_MOST_INTERRUPTIONS = 12  # notes, captions and tables between the halves of a sentence


@dataclass
class _Chain:
    """The pieces of one paragraph or table, and the page on which it begins."""

    page: int
    parts: list[Part] = field(default_factory=list)


def write_pages(builder: Builder, pages: list[Page]) -> None:
    builder.page_sizes += [page.shown_size for page in pages]
    for page in pages:
        fill_in(page)
    body = _body(pages)
    hyphens = Hyphens([run for page in pages for run in page.runs])
    margins = take_margins(pages, body.size)
    chains: list[_Chain] = []
    heads = Heads()
    for page in pages:
        for parts in heads.without_repeats(list(_columns(page, body))):
            _add(chains, parts, page.number, body)
    for chain in chains:
        _write(builder, chain, hyphens)
    builder.leave_sections()
    for text in dict.fromkeys([*(note for page in pages for note in page.notes), *margins]):
        builder.paragraph(hyphens.mend(text), "note")
    with builder.set_aside("comment"):
        for text in dict.fromkeys(comment for page in pages for comment in page.comments):
            builder.paragraph(text, "note")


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
    page.runs = with_colons_paired(page.runs)
    for rows in (stack for region in regions(page.runs) for stack in stacks_of(region, ruled)):
        items: list[Row | PageTable] = []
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
        chain, piece = _begun(recent, part, page, body, is_first) or (_Chain(page), part)
        if not chain.parts:
            chains.append(chain)
            recent, is_first = recent * _is_inset(part, body), False
        elif isinstance(part, PageTable) or piece is part:
            recent = []
        chain.parts.append(piece)


def _begun(chains: list[_Chain], part: Part, page: int, body: Body, is_first: bool) -> tuple[_Chain, Part] | None:
    """The paragraph or table that this part goes on with, and the part as a piece of that."""
    if isinstance(part, Field):
        return None
    is_mid_sentence = isinstance(part, Paragraph) and part.text[0].islower()
    for chain in reversed(chains):
        last = chain.parts[-1]
        if isinstance(last, PageTable):
            if is_first and page > chain.page and (piece := as_continuation(last, part)):
                return chain, piece
            if not is_mid_sentence:
                break
        elif isinstance(last, Paragraph) and isinstance(part, Paragraph) and _continues(last, part, is_first):
            return chain, part
        elif not _is_inset(last, body) or (isinstance(last, Field) and not is_mid_sentence):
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


def _write(builder: Builder, chain: _Chain, hyphens: Hyphens) -> None:
    first = chain.parts[0]
    if isinstance(first, PageTable):
        write_table(builder, [part for part in chain.parts if isinstance(part, PageTable)], hyphens)
    elif isinstance(first, Paragraph):
        *earlier, last = (part.text for part in chain.parts if isinstance(part, Paragraph))
        text = hyphens.mend(join("", [*(text + joint(text) for text in earlier), last]))
        if first.kind == "heading":
            builder.heading(text, _level(first))
        else:
            builder.paragraph(text, first.kind)
    else:
        builder.field(hyphens.mend(first.label), hyphens.mend(first.value))


def _level(heading: Paragraph) -> int:
    """Larger type stands above smaller. In one size, "2" stands above "2.1", and capitals above small letters."""
    number = _SECTION_NUMBER.match(heading.text)
    depth = min(number[1].count("."), 7) if number else 0 if heading.text.isupper() else 8
    return 10 * (1000 - round(heading.lines[0].size)) + depth
