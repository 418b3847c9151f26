"""One document's cells, once its amounts' labels and its fields' `equals` have had their say."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rasor._fields.fields import Field
from rasor._fields.learning.study import PROPOSALS, Opinion
from rasor._fields.reading import Reading
from rasor._fields.sums.decoding import reconciled
from rasor._fields.sums.equations import Equation
from rasor._fields.sums.labels import Labels, asked_role, asks_plainly
from rasor._reading.answers import Answer
from rasor._reading.softmax import Span

_LIKELY_VALUES = 20  # of a field


class Unchecked(NamedTuple):
    """An amount's field whose cell nobody has vouched for."""

    field: Field
    spans: Sequence[Span]  # its likely values, best first
    is_taught: bool  # examples know better than any list of labels
    min_score: float


def amounts_among(fields: Sequence[Field], equations: Sequence[Equation]) -> list[Field]:
    """The fields that a sum or a label may have a say in."""
    summed = {name for equation in equations for name in equation.types}
    return [of for of in fields if of.name in summed or (_role_of(of) and asks_plainly(of.settings.question))]


def _role_of(of: Field) -> str | None:
    """Such as "net" or "tax"."""
    return asked_role(of.name, of.settings.question) if of.type_name == "money" and of.is_one_span else None


def with_labels(reading: Reading, of: Field, opinion: Opinion) -> Opinion:
    """The reader's opinion of an amount, unless the document's labels correct it."""
    if not (role := _role_of(of)):
        return opinion
    labels = _labels(reading, of)
    if not (labels.suit(of.settings.question) and labels.correction(role, opinion.spans, opinion.answers)):
        return opinion
    spans = labels.opinion(role, opinion.spans)
    return Opinion(tuple(spans[:PROPOSALS]), True, 1 - sum(span.probability for span in spans))


def added_up(
    equations: Sequence[Equation],
    reading: Reading,
    filled: Mapping[str, Sequence[Any]],
    unchecked: Sequence[Unchecked],
    rescores: bool,
) -> dict[str, list[Answer]]:
    """`filled` has each field's answers, or its rows. The result has the fields that may have changed."""
    names = {name for equation in equations for name in equation.types}
    wanted = names & filled.keys() | {each.field.name for each in unchecked}
    answers = {name: next(iter(filled[name]), None) for name in wanted}
    likely, labels = {}, None
    for of, spans, is_taught, _ in unchecked:
        own, role = answers[of.name], _role_of(of)
        if role and not is_taught and not (own and own.aside):
            labels = labels or _labels(reading, of)
            if of.name not in names:
                better = labels.correction(role, spans, own is not None)
                answers[of.name] = reading.answer(better) if better else own
            elif labels.suit(of.settings.question):
                spans = labels.opinion(role, spans)
                is_there = spans and spans[0].probability > 1 - sum(span.probability for span in spans)
                answers[of.name] = reading.answer(spans[0]) if is_there else None
        if of.name in names:
            likely[of.name] = [reading.answer(span) for span in spans[:_LIKELY_VALUES]]
    columns = {name: _cells(filled, name) for name in names - filled.keys()}
    chosen = reconciled(equations, answers, likely, columns, rescores=rescores)
    for of, _, _, least in unchecked:
        if (answer := chosen[of.name]) and answer.score < least:
            chosen[of.name] = None
    return {name: [answer] if answer else [] for name, answer in chosen.items()}


def _labels(reading: Reading, of: Field) -> Labels:
    found = zip(reading.evidence, reading.values.mentions(of.type) if of.type else [], strict=True)
    return Labels(reading.document, [each for evidence, own in found if not evidence.is_aside for each in own])


def _cells(filled: Mapping[str, Sequence[Any]], name: str) -> list[Answer]:
    """Of a column such as "items.amount"."""
    rows = max((each for each in filled if name.startswith(f"{each}.")), key=len)
    return [cell for row in filled[rows] if (cell := row[name.removeprefix(f"{rows}.")])]
