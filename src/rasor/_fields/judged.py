"""The kinds of field whose value is judged and not read off: yes or no, a category, and a clause."""

from collections.abc import Mapping, Sequence

from rasor._fields.fields import CATEGORY, CLAUSE, Field
from rasor._fields.reading import Reading
from rasor._fields.verdicts import Verdict
from rasor._judging.judge import Judge
from rasor._reading.softmax import Span
from rasor._reading.yes_no import as_ticked, verdict_spans
from rasor._values.mentions import plain


def verdicts_on(
    reading: Reading, fields: Sequence[Field], read: Mapping[str, Verdict], judge: Judge
) -> dict[str, Verdict]:
    """Each has a span for every possible answer. `read` is what the reader made of the fields that want a clause."""
    together = [of for of in fields if of.judged_kind != CATEGORY]
    judgements = judge.judge([of.settings.question for of in together], reading.document) if together else []
    verdicts = {}
    for of, judgement in zip(together, judgements, strict=True):
        if of.judged_kind == CLAUSE:
            verdicts[of.name] = reading.clauses.verdict(of.settings.question, read[of.name], judgement)
        else:
            judgement = as_ticked(judgement, of.settings.question, lambda start, end: reading.document.text[start:end])
            verdicts[of.name] = Verdict(tuple(verdict_spans(judgement)), no_answer_probability=judgement.not_stated)
    for of in (of for of in fields if of.judged_kind == CATEGORY):
        choice = judge.choose(of.settings.question, of.categories, reading.document)
        options = (
            Span(0, best.start, best.end, 0.0, choice.probabilities[name], plain(best.start, best.end, name))
            for name, best in choice.evidence.items()
        )
        verdicts[of.name] = Verdict(tuple(options), no_answer_probability=choice.none)
    return verdicts


def decided(reading: Reading, of: Field, verdict: Verdict, least: float | None, widens: bool = False) -> list[Span]:
    """The cell's answers. `least` takes the place of the rule that an answer is likelier than none."""
    if of.judged_kind == CLAUSE:
        return reading.clauses.chosen(of.settings.question, verdict, of.settings.many, least, widens)
    best = sorted(verdict.spans, key=lambda span: -span.probability)[:1]
    return [span for span in best if span.probability >= (verdict.no_answer_probability if least is None else least)]
