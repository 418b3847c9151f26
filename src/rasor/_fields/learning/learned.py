"""From checked documents to what they teach, and from that to each new document's cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from rasor._fields.learning.figures import Figures, judge
from rasor._fields.learning.mixing import Shortlist, Trial, mix, shortlist
from rasor._fields.learning.next_checks import Outlook
from rasor._fields.learning.ranker import Ranker, fit
from rasor._fields.learning.resemblance import ALIKE, familiarity, is_known, resemblance
from rasor._fields.learning.study import Label, Study
from rasor._reading.decision import Span
from rasor._values.document import Typed

MOST_FOLDS = 40  # more examples than this are left out a few at a time
_LEAST_ANSWER = 0.05  # a less likely value is not worth a person's time to delete
_CONTRADICTED = 0.9  # the chance of another value, at which a checked one is put in doubt


class Example(NamedTuple):
    study: Study
    cells: Mapping[str, Typed | None]  # None: not there. A field that is missing was not checked


class Ranking(NamedTuple):
    answer: Span | None
    spans: list[Span]  # the few best values, best first
    absent: float
    taught: bool = True  # False: the examples are no help with this document, so this is the reader's word


def _readers(name: str, study: Study) -> Ranking:
    spans, answers, absent = study.options[name].opinion
    return Ranking(spans[0] if answers else None, list(spans), absent, taught=False)


def _mixed(name: str, study: Study, listed: Shortlist, weights: np.ndarray) -> Ranking:
    *chances, absent, _ = listed.chances(weights).tolist()
    best = sorted(zip(chances, listed.options.tolist(), strict=False), key=lambda each: -each[0])
    spans = [study.span(name, option, chance) for chance, option in best]
    return Ranking(spans[0] if spans and spans[0].probability > max(absent, _LEAST_ANSWER) else None, spans, absent)


class _Taught(NamedTuple):
    """What the examples teach of one field."""

    ranker: Ranker
    weights: np.ndarray  # of the mix
    sketches: np.ndarray  # of the documents that it learned from
    helps: tuple[bool, bool]  # on a new layout, and on a known one


@dataclass(frozen=True)
class Learned:
    fields: Mapping[str, _Taught]
    figures: Mapping[str, Figures]
    sketches: np.ndarray

    def rank(self, name: str, study: Study) -> Ranking:
        field = self.fields[name]
        familiar = familiarity(field.sketches, study.sketch)
        if not field.helps[is_known(familiar)]:
            return _readers(name, study)
        listed = shortlist(study.options[name], field.ranker.chances(name, study), familiar)
        return _mixed(name, study, listed, field.weights)

    def outlook(self, study: Study, rankings: Mapping[str, Ranking]) -> Outlook:
        doubts = [1 - (each.answer.probability if each.answer else each.absent) for each in rankings.values()]
        return Outlook(sum(doubts), float(resemblance(self.sketches, study.sketch).max()), study.sketch)


class _Cell(NamedTuple):
    example: int
    study: Study
    label: Label
    trial: Trial


def learn(examples: Sequence[Example], max_error: float | None = None) -> Learned:
    names = list(dict.fromkeys(name for example in examples for name in example.cells))
    sketches = np.array([example.study.sketch for example in examples], dtype=np.uint16)
    tried = [_tried(field, name, examples, sketches) for field, name in enumerate(names)]
    weights = mix([cell.trial for _, cells in tried for cell in cells])
    fields, figures = {}, {}
    for field, (name, (ranker, cells)) in enumerate(zip(names, tried, strict=True)):
        helps, figures[name] = _judged(name, cells, weights[1:, field], max_error)
        teachers = [cell.example for cell in cells if cell.label.taught.any()]
        fields[name] = _Taught(ranker, weights[0, field], sketches[teachers], helps)
    return Learned(fields, figures, sketches)


def _tried(field: int, name: str, examples: Sequence[Example], sketches: np.ndarray) -> tuple[Ranker, list[_Cell]]:
    """The field's ranker, and each checked cell as a ranker sees it that has not learned from that document."""
    numbers = np.array([number for number, example in enumerate(examples) if name in example.cells])
    studies = [examples[number].study for number in numbers]
    labels = [examples[number].study.label(name, examples[number].cells[name]) for number in numbers]
    folds, teaches = numbers % MOST_FOLDS, np.array([label.taught.any() for label in labels])
    ranker, unseen = fit(name, studies, [label.taught for label in labels], folds)
    cells = []
    for number, fold, study, label, other in zip(numbers.tolist(), folds, studies, labels, unseen, strict=True):
        familiar = familiarity(sketches[numbers[teaches & (folds != fold)]], study.sketch)
        listed = shortlist(study.options[name], other.chances(name, study), familiar)
        trial = Trial(field, fold, listed, listed.marks(study.options[name], label.right))
        cells.append(_Cell(number, study, label, trial))
    return ranker, cells


def _judged(
    name: str, cells: list[_Cell], weights: np.ndarray, max_error: float | None
) -> tuple[tuple[bool, bool], Figures]:
    """Where the mix does at least as well as the reader alone, and the figures of using it only there."""
    read = [_readers(name, cell.study) for cell in cells]
    mixed = [_mixed(name, cell.study, cell.trial.shortlist, weights[cell.trial.fold]) for cell in cells]
    read_right, mixed_right = (
        np.array([cell.study.is_right(name, each.answer, cell.label) for cell, each in zip(cells, own, strict=True)])
        for own in (read, mixed)
    )
    known = np.array([is_known(cell.trial.shortlist.familiarity) for cell in cells])
    gains = mixed_right.astype(int) - read_right
    # Examples of one layout say nothing of any other.
    sketches = np.array([cell.study.sketch for cell in cells])
    is_varied = any((resemblance(sketches, cell.study.sketch) < ALIKE).any() for cell in cells)
    helps = is_varied and not _loses(gains[~known]), not _loses(gains[known])
    is_mixed = np.where(known, helps[1], helps[0])
    answers = [(mixed if is_used else read)[number].answer for number, is_used in enumerate(is_mixed)]
    scores = [answer.probability if answer else None for answer in answers]
    rights = np.where(is_mixed, mixed_right, read_right).tolist()
    unstated = tuple(cell.example for cell in cells if not cell.label.right.any())
    doubted = tuple(
        cell.example
        for cell, score, is_right, is_familiar in zip(cells, scores, rights, known, strict=True)
        if is_familiar and not is_right and (score or 0) >= _CONTRADICTED
    )
    figures = judge(scores, rights, max_error)
    return helps, msgspec.structs.replace(
        figures, reader_right=int(read_right.sum()), unstated=unstated, doubted=doubted
    )


def _loses(gains: np.ndarray) -> bool:
    """By more than a standard error: one cell proves nothing, since it may be a person's slip."""
    return bool(gains.sum() < -np.sqrt(np.abs(gains).sum()))
