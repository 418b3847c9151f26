"""From checked documents to what they teach, and from that to each new document's cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from rasor._fields.learning.figures import Figures, judge
from rasor._fields.learning.mixing import Shortlist, Trial, mix, shortlist, unaided_shortlist
from rasor._fields.learning.next_checks import Outlook
from rasor._fields.learning.ranker import Ranker, fit
from rasor._fields.learning.rankings import Ranking, by_reader, deferring, mixed, unaided
from rasor._fields.learning.resemblance import ALIKE, Sketch, familiarity, is_known, resemblance
from rasor._fields.learning.study import Label, Study
from rasor._fields.learning.wording import end_as_checked, endings_of
from rasor._progress import track
from rasor._values.document import Typed

MOST_FOLDS = 40  # more examples than this are left out a few at a time
_CONTRADICTED = 0.9  # the score of another value, at which a checked one is put in doubt


class Example(NamedTuple):
    study: Study
    cells: Mapping[str, Typed | None]  # None: not there. A field that is missing was not checked


class _Use(NamedTuple):
    """Where a field's examples are used. Elsewhere the reader decides alone."""

    on_new_layouts: bool
    on_known_layouts: bool
    was_tried_on_new: bool
    gained_on_new: bool  # only then may they overrule a sure reader there

    def holds(self, familiar: float) -> bool:
        return self.on_known_layouts if is_known(familiar) else self.on_new_layouts

    def of(self, ranking: Ranking, name: str, study: Study, familiar: float) -> Ranking:
        if not self.holds(familiar):
            return by_reader(name, study)
        return ranking if is_known(familiar) or self.gained_on_new else deferring(name, study, ranking)


class _Taught(NamedTuple):
    ranker: Ranker
    unaided: np.ndarray  # the weights of a shortlist, without the reader and with it
    mixed: np.ndarray
    sketches: np.ndarray  # of the documents that it learned from
    use: _Use
    has_gaps: bool  # some example has no such value
    endings: Mapping[str, str]

    def ended(self, ranking: Ranking, study: Study) -> Ranking:
        answer = ranking.answer
        if answer is None or answer.mention or not ranking.taught:
            return ranking
        end = end_as_checked(study.document.text, answer.start, answer.end, self.endings)
        return ranking._replace(answer=answer._replace(end=end))


@dataclass(frozen=True)
class Learned:
    fields: Mapping[str, _Taught]
    figures: Mapping[str, Figures]
    sketches: np.ndarray

    def without_reader(self, name: str, study: Study) -> Ranking | None:
        """On a layout that it knows, the ranker is often so sure that the reader need not be asked."""
        field = self.fields[name]
        familiar = familiarity(field.sketches, study.sketch)
        if not field.use.holds(familiar):
            return None
        listed = unaided_shortlist(study.options[name], field.ranker.scores(name, study), familiar)
        ranking = unaided(name, study, listed, field.unaided, field.has_gaps)
        return ranking and field.ended(ranking, study)

    def with_reader(self, name: str, study: Study) -> Ranking:
        field = self.fields[name]
        familiar = familiarity(field.sketches, study.sketch)
        listed = shortlist(study.options[name], field.ranker.scores(name, study), familiar)
        ranking = field.use.of(mixed(name, study, listed, field.mixed, field.has_gaps), name, study, familiar)
        ranking = field.ended(ranking, study)
        return ranking._replace(is_measured=is_known(familiar) or field.use.was_tried_on_new)

    def rank(self, name: str, study: Study) -> Ranking:
        return self.without_reader(name, study) or self.with_reader(name, study)

    def outlook(self, sketch: Sketch, rankings: Mapping[str, Ranking]) -> Outlook:
        doubt = sum(1 - each.score for each in rankings.values())
        return Outlook(doubt, float(resemblance(self.sketches, sketch).max()), sketch)


class _Cell(NamedTuple):
    """A checked cell, as a ranker sees it that has not learned from its document."""

    name: str
    example: int
    study: Study
    label: Label
    unaided: Shortlist
    mixed: Shortlist
    others_have_gaps: bool

    @property
    def fold(self) -> int:
        return self.example % MOST_FOLDS

    def trial(self, field: int, listed: Shortlist) -> Trial:
        return Trial(field, self.fold, listed, listed.marks(self.study.options[self.name], self.label.right))

    def ranking(self, unaided_weights: np.ndarray, mixed_weights: np.ndarray) -> Ranking:
        """As `Learned.rank` gives it where the examples are used, from the weights without each fold."""
        alone = unaided(self.name, self.study, self.unaided, unaided_weights[self.fold], self.others_have_gaps)
        return alone or mixed(self.name, self.study, self.mixed, mixed_weights[self.fold], self.others_have_gaps)

    def is_right(self, ranking: Ranking) -> bool:
        return self.study.value_of(self.name, ranking.answer) in self.study.options[self.name].groups[self.label.right]


def learn(examples: Sequence[Example], max_error: float | None = None, shows_progress: bool = False) -> Learned:
    names = list(dict.fromkeys(name for example in examples for name in example.cells))
    sketches = np.array([example.study.sketch for example in examples], dtype=np.uint16)
    in_turn = track(names, "fields learned", len(names)) if shows_progress else names
    tried = [_tried(name, examples, sketches) for name in in_turn]
    numbered = [(field, cell) for field, (_, cells) in enumerate(tried) for cell in cells]
    alone = mix([cell.trial(field, cell.unaided) for field, cell in numbered])
    together = mix([cell.trial(field, cell.mixed) for field, cell in numbered])
    fields, figures = {}, {}
    for field, (name, (ranker, cells)) in enumerate(zip(names, tried, strict=True)):
        taught = [cell.ranking(alone[1:, field], together[1:, field]) for cell in cells]
        read = [by_reader(name, cell.study) for cell in cells]
        use = _use(cells, taught, read)
        used = [use.of(own, name, cell.study, cell.mixed.familiarity) for cell, own in zip(cells, taught, strict=True)]
        figures[name] = _figures(cells, used, read, max_error)
        teachers = sketches[[cell.example for cell in cells if cell.label.taught.any()]]
        has_gaps = any(cell.label.right[-1] for cell in cells)
        endings = endings_of(text for each in examples if isinstance(text := each.cells.get(name), str))
        fields[name] = _Taught(ranker, alone[0, field], together[0, field], teachers, use, has_gaps, endings)
    return Learned(fields, figures, sketches)


def _tried(name: str, examples: Sequence[Example], sketches: np.ndarray) -> tuple[Ranker, list[_Cell]]:
    numbers = np.array([number for number, example in enumerate(examples) if name in example.cells])
    studies = [examples[number].study for number in numbers]
    labels = [examples[number].study.label(name, examples[number].cells[name]) for number in numbers]
    folds, teaches = numbers % MOST_FOLDS, np.array([label.taught.any() for label in labels])
    ranker, unseen = fit(name, studies, [label.taught for label in labels], folds)
    gaps, cells = np.array([label.right[-1] for label in labels]), []
    for number, fold, study, label, other in zip(numbers.tolist(), folds, studies, labels, unseen, strict=True):
        familiar = familiarity(sketches[numbers[teaches & (folds != fold)]], study.sketch)
        seen = study.options[name], other.scores(name, study), familiar
        has_gaps = bool(gaps[folds != fold].any())
        cells.append(_Cell(name, number, study, label, unaided_shortlist(*seen), shortlist(*seen), has_gaps))
    return ranker, cells


def _use(cells: list[_Cell], taught: list[Ranking], read: list[Ranking]) -> _Use:
    gains = np.array([cell.is_right(a) - cell.is_right(b) for cell, a, b in zip(cells, taught, read, strict=True)])
    known = np.array([is_known(cell.mixed.familiarity) for cell in cells])
    # Examples of one layout say nothing of any other.
    sketches = np.array([cell.study.sketch for cell in cells if cell.label.taught.any()], dtype=np.uint16)
    are_varied = any((resemblance(sketches, each) < ALIKE).any() for each in sketches)
    return _Use(
        are_varied and not _loses(gains[~known]), not _loses(gains[known]), not known.all(), gains[~known].sum() > 0
    )


def _loses(gains: np.ndarray) -> bool:
    """By more than a standard error: one cell proves nothing, since it may be a person's slip."""
    return bool(gains.sum() < -np.sqrt(np.abs(gains).sum()))


def _figures(cells: list[_Cell], used: list[Ranking], read: list[Ranking], max_error: float | None) -> Figures:
    rights = list(map(_Cell.is_right, cells, used))
    scores = [each.answer.probability if each.answer else None for each in used]
    figures, reader_right = judge(scores, rights, max_error), sum(map(_Cell.is_right, cells, read))
    suspects = [
        not is_right and (score or 0) >= _CONTRADICTED and is_known(cell.mixed.familiarity)
        for cell, score, is_right in zip(cells, scores, rights, strict=True)
    ]
    return msgspec.structs.replace(figures, reader_right=reader_right, doubted=_doubted(cells, np.array(suspects)))


def _doubted(cells: list[_Cell], suspects: np.ndarray) -> tuple[int, ...]:
    """One wrong label can make a right one look wrong, so the suspects are tried again without each other."""
    numbers = np.flatnonzero(suspects).tolist()
    if len(numbers) > 1:
        name, studies = cells[0].name, [cell.study for cell in cells]
        _, unseen = fit(name, studies, [cell.label.taught for cell in cells], suspects.astype(int))
        numbers = [n for n in numbers if not cells[n].label.right[unseen[n].scores(name, studies[n]).argmax()]]
    return tuple(cells[number].example for number in numbers)
