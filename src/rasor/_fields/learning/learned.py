"""From checked documents to what they teach, and from that to each new document's cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
import numpy as np

from rasor._fields.learning.figures import Figures, judge
from rasor._fields.learning.next_checks import Outlook
from rasor._fields.learning.ranker import Ranker, fit
from rasor._fields.learning.resemblance import resemblance
from rasor._fields.learning.study import Study
from rasor._reading.decision import Span
from rasor._values.document import Typed


class Example(NamedTuple):
    study: Study
    cells: Mapping[str, Typed | None]  # None: not there. A field that is missing was not checked


class Ranking(NamedTuple):
    answer: Span | None
    spans: list[Span]  # the few best values, best first
    absent: float
    taught: bool = True  # False: the examples say nothing of this document, so this is the reader's word


def _pooled(ranker: Ranker, name: str, study: Study) -> tuple[np.ndarray, np.ndarray]:
    scores = ranker.scores(name, study)
    chances = np.exp(scores - scores.max())
    return chances, np.bincount(study.options[name].groups, chances) / chances.sum()


@dataclass(frozen=True)
class Learned:
    fields: Mapping[str, Ranker]
    figures: Mapping[str, Figures]
    sketches: np.ndarray

    def rank(self, name: str, study: Study) -> Ranking:
        chances, pooled = _pooled(self.fields[name], name, study)
        groups = study.options[name].groups
        best = np.argsort(-pooled[:-1])[:8]
        spans = [study.span(name, int(np.argmax(chances * (groups == each))), float(pooled[each])) for each in best]
        return Ranking(spans[0] if pooled.argmax() < len(pooled) - 1 else None, spans, float(pooled[-1]))

    def outlook(self, study: Study, rankings: Mapping[str, Ranking]) -> Outlook:
        doubts = [1 - (each.answer.probability if each.answer else each.absent) for each in rankings.values()]
        return Outlook(sum(doubts), float(resemblance(self.sketches, study.sketch).max()), study.sketch)


def learn(examples: Sequence[Example], max_error: float | None = None) -> Learned:
    fields, figures = {}, {}
    for name in dict.fromkeys(name for example in examples for name in example.cells):
        numbers = [number for number, example in enumerate(examples) if name in example.cells]
        studies = [examples[number].study for number in numbers]
        labels = [examples[number].study.label(name, examples[number].cells[name]) for number in numbers]
        fields[name], unseen = fit(name, studies, [label.taught for label in labels])
        scores, rights = [], []
        for ranker, study, label in zip(unseen, studies, labels, strict=True):
            _, pooled = _pooled(ranker, name, study)
            scores.append(float(pooled.max()) if pooled.argmax() < len(pooled) - 1 else None)
            rights.append(bool(label.right[study.options[name].groups == pooled.argmax()].any()))
        unstated = tuple(number for number, label in zip(numbers, labels, strict=True) if not label.right.any())
        figures[name] = msgspec.structs.replace(judge(scores, rights, max_error), unstated=unstated)
    return Learned(fields, figures, np.array([example.study.sketch for example in examples]))
