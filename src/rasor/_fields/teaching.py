"""From checked documents to an extractor that has learned from them."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rasor._errors import RasorError, require_probability
from rasor._fields.copying import checked_span, meant, places, why_no_answer
from rasor._fields.examples import CheckedRow, Examples
from rasor._fields.extraction import Extractor
from rasor._fields.fields import Field
from rasor._fields.journal import Journal
from rasor._fields.learning.figures import Figures, judge
from rasor._fields.learning.learned import Example, learn
from rasor._fields.learning.study import LONGEST_WHOLE
from rasor._fields.lessons import Lessons
from rasor._fields.precedents import Checked, learn_precedents
from rasor._fields.reading import Reading, identity, name_of
from rasor._fields.rows.checked import learn_rows
from rasor._progress import track
from rasor._text.words import has_words
from rasor._values.mentions import Value

MOST_LEARNED_FROM = 500
_MOST_CHARACTERS = 4_000_000  # of their texts; each takes about 200 bytes while it is learned from


class _Read(NamedTuple):
    row: CheckedRow
    reading: Reading
    values: dict[str, list[Value]]  # what the person means by each checked cell


def require_max_error(name: str, max_error: float | None, has_examples: bool) -> None:
    if require_probability(name, max_error) in (0, 1):
        raise RasorError(f"{name} is {max_error}; give a share between 0 and 1, such as 0.05")
    if max_error is not None and not has_examples:
        raise RasorError(f"{name} is proved on documents that you have checked; give them as examples")


def taught(
    extractor: Extractor, examples: Examples, max_error: float | None = None, journal: Journal | None = None
) -> Extractor:
    rows, warnings = examples.rows, list(examples.warnings)
    cells, parts = {row.identity: row.cells for row in rows}, defaultdict(list)
    for row in rows:
        if row.pages:
            parts[identity(row.document)].append(row.pages)
    if len(rows) > MOST_LEARNED_FROM:
        warnings.append(f"of the {len(rows):,} checked documents, a sample of {MOST_LEARNED_FROM} is learned from")
        rows = random.Random(0).sample(rows, MOST_LEARNED_FROM)
    ranked = frozenset(of.name for of in extractor.fields if of.is_one_span and any(of.name in r.cells for r in rows))
    pupil = replace(extractor, warn=None, lessons=Lessons(ranked, parts=parts))
    wanted, files = {row.identity: row for row in rows}, {identity(row.document): row.document for row in rows}
    unread = set(wanted)
    opened = (
        reading for file in files.values() for reading in pupil.opened(journal.recalled(file) if journal else file)
    )
    readings = pupil.asked(each for each in opened if identity(each) in wanted)
    read: dict[str, _Read] = {}  # by text, since a copy would vouch for its original when that is left out
    for reading in track(readings, "examples", len(rows)) if extractor.warn else readings:
        row = wanted[identity(reading)]
        if journal:
            journal.note(row.document, pupil.verdicts(reading))
        cells[identity(reading.document)] = row.cells
        if reading.error or not has_words(reading.document.text):
            warnings.append(f"{row.place} teaches nothing: {reading.error or 'its document has no text'}")
        else:
            read.setdefault(reading.document.text, _read(row, reading, extractor.fields))
        unread.discard(row.identity)
    warnings += [f"{wanted[key].place} teaches nothing: its pages cannot be read" for key in wanted if key in unread]
    if not read:
        raise RasorError(f"no checked document can be read; {warnings[-1]}")
    kept = _as_many_as_fit(list(read.values()))
    if len(kept) < len(read):
        warnings.append(f"the checked documents are long, so a sample of {len(kept)} is learned from")
    lessons = _lessons(pupil, kept, max_error, shows_progress=extractor.warn is not None)
    lessons = replace(lessons, cells=cells, parts=dict(parts), warnings=(*warnings, *lessons.warnings))
    if extractor.warn:
        for message in lessons.warnings:
            extractor.warn(message)
    return replace(extractor, lessons=lessons)


def _as_many_as_fit(read: list[_Read]) -> list[_Read]:
    characters = sum(min(len(each.reading.document.text), LONGEST_WHOLE) for each in read)
    count = len(read) * _MOST_CHARACTERS // characters
    return read if count >= len(read) else random.Random(0).sample(read, count)


def _read(row: CheckedRow, reading: Reading, fields: Sequence[Field]) -> _Read:
    plain = [of for of in fields if of.name in row.cells and not (of.columns or of.judged_kind)]
    meanings = {of.name: [meant(reading, of, each) for each in row.cells[of.name]] for of in plain}
    return _Read(row, reading, {name: [each for each in own if each is not None] for name, own in meanings.items()})


def _lessons(pupil: Extractor, read: list[_Read], max_error: float | None, shows_progress: bool) -> Lessons:
    ranked = frozenset(name for each in read for name in each.values if name in pupil.lessons.ranked)
    learned, figures, warnings, rows, precedents = None, {}, list[str](), {}, {}
    if ranked:
        cells = [{name: next(iter(own), None) for name, own in each.values.items() if name in ranked} for each in read]
        examples = [Example(pupil.study(each.reading), own) for each, own in zip(read, cells, strict=True)]
        learned = learn(examples, max_error, shows_progress)
    for of in pupil.fields:
        checked = [each for each in read if of.name in each.values]
        if of.columns and (own := [(e.reading, e.row.cells[of.name]) for e in read if of.name in e.row.cells]):
            rows[of.name], figures[of.name] = learn_rows(of, own, max_error)
        elif of.judged_kind and (understood := _understood(of, read, warnings)):
            precedents[of.name], figures[of.name] = learn_precedents(of, understood, max_error)
        elif learned and of.name in ranked:
            figures[of.name] = learned.figures[of.name]
        elif checked:
            figures[of.name] = _readers_figures(pupil, of, checked, max_error)
        for each in checked:
            if unstated := [value for value in each.values[of.name] if not places(each.reading, of, value)]:
                name = name_of(each.reading) or "its document"
                cause = f'{name} does not state the {of.name} "{str(unstated[0])[:100]}"'
                warnings.append(f"{each.row.place}: {cause}; the cell is kept, but look whether it is mistyped")
            elif any(read[number] is each for number in figures[of.name].doubted):
                warnings.append(f"{each.row.place}: the other examples point to another {of.name}; look at it again")
    helping = {name: own for name, own in precedents.items() if own}
    return Lessons(ranked, learned, figures, max_error, warnings=tuple(warnings), rows=rows, precedents=helping)


def _understood(of: Field, read: list[_Read], warnings: list[str]) -> list[Checked]:
    """The checked cells of a judged field. One that can be no answer gives a warning."""
    understood: list[Checked] = []
    for row, reading, _ in (each for each in read if of.name in each.row.cells):
        spans = [checked_span(reading, of, typed) for typed in row.cells[of.name]]
        if None in spans:
            cause = why_no_answer(of, row.cells[of.name][spans.index(None)])
            warnings.append(f"{row.place}, {of.name}: {cause}; the cell is kept, but teaches nothing")
        else:
            understood.append((reading, [span for span in spans if span]))
    return understood


def _readers_figures(pupil: Extractor, of: Field, checked: list[_Read], max_error: float | None) -> Figures:
    """Examples do not change a list, but they show how often it is right: with every item, and no other."""
    scores, rights = [], []
    for _, reading, values in checked:
        spans, wanted = pupil.spans(reading, of), [places(reading, of, value) for value in values[of.name]]
        found = {(span.start, span.end) for span in spans}
        scores.append(min((span.probability for span in spans), default=None))
        rights.append(len(found) == len(wanted) and all(found.intersection(each) for each in wanted))
    return judge(scores, rights, max_error)
