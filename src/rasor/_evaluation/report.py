"""One self-contained HTML page on one system or two: no script, and nothing to fetch."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import PurePath

import numpy as np

from rasor._data.examples import Example
from rasor._evaluation import breakdowns
from rasor._evaluation.breakdowns import METRICS, Group
from rasor._evaluation.charts import FEW_QUESTIONS, SYSTEM_CLASSES, Point, chart
from rasor._evaluation.markup import Markup, table, tag
from rasor._evaluation.metrics import human_scores
from rasor._evaluation.outputs import shortened
from rasor._evaluation.systems import System
from rasor._evaluation.uncertainty import RESAMPLES, Interval, PairedTest
from rasor._evaluation.worst_errors import marked_passage, worst_errors

_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""
_ERRORS = 20
_QUOTED_CHARACTERS, _NAME_CHARACTERS = 400, 200


def report_page(
    data_name: str, examples: Sequence[Example], systems: Sequence[System], tests: dict[str, PairedTest]
) -> str:
    """`tests` is what `compare` gives for two systems, and empty for one."""
    title = f"Evaluation on {data_name}"
    questions = [example.question for example in examples]
    lengths = [
        breakdowns.by_predicted_length(breakdowns.predicted_lengths(examples, system.answers), system.scores)
        for system in systems
    ]
    words = [breakdowns.by_question_word(questions, system.scores) for system in systems]
    body = [
        tag("h1", title),
        *_overview(examples, systems),
        *(_comparison(systems, tests) if tests else ()),
        tag("h2", "By predicted length"),
        _note("A punctuation mark counts as a word. Each system's questions are grouped by its own answers."),
        *_breakdown("words in the predicted answer", breakdowns.LENGTHS, systems, lengths, joined=True),
        tag("h2", "By question word"),
        _note("The first one in the question. “Who” includes “whom” and “whose”; “how many” includes “how much”."),
        *_breakdown("question word", breakdowns.QUESTION_WORDS, systems, words, joined=False),
        *_calibration(examples, systems),
        *_errors(examples, systems),
    ]
    style = files("rasor._evaluation").joinpath("report.css").read_text(encoding="utf-8")
    return "\n".join([f"{_HEAD}{tag('title', title)}", f"<style>{style}</style></head><body>", *body, "</body></html>"])


def _note(*text: str) -> Markup:
    return tag("p", *text, class_="note")


def _name(system: System, systems: Sequence[System]) -> Markup:
    """Without its folders, unless they tell the systems apart."""
    ends = {PurePath(each.name).name for each in systems} - {""}
    name = PurePath(system.name).name if len(ends) == len(systems) else system.name
    return tag("span", shortened(name, _NAME_CHARACTERS), class_=SYSTEM_CLASSES[systems.index(system)])


def _legend(shown: Sequence[System], systems: Sequence[System]) -> Markup:
    return tag("p", *(_name(system, systems) for system in shown), class_="legend")


def _cells(group: Group) -> list[str]:
    return [f"{group.questions:,}", group.exact_match.describe(), group.f1.describe()]


def _overview(examples: Sequence[Example], systems: Sequence[System]) -> Iterator[Markup]:
    answerable = np.array([bool(example.references) for example in examples])
    parts = {"": np.ones_like(answerable)}
    if answerable.any() and not answerable.all():
        parts |= {", answerable": answerable, ", unanswerable": ~answerable}
    rows = [
        [tag("div", _name(system, systems), label), *_cells(breakdowns.summarise(label, system.scores[part]))]
        for label, part in parts.items()
        for system in systems
    ]
    if len(human := human_scores(examples)):
        rows.append(["human", *_cells(breakdowns.summarise("human", human))])
    yield table(["system", "questions", "exact match (EM)", "F1"], rows)
    yield _note(
        f"In percent. Brackets and bars are 95% bootstrap intervals, from {RESAMPLES:,} resamples of the questions.",
        f" A hollow mark stands for fewer than {FEW_QUESTIONS} questions, too few for a sound interval.",
        " Human is the second reference against the others, on the questions that have several." if len(human) else "",
    )
    for system in systems:
        if missing := system.totals["missing"]:
            yield _note(_name(system, systems), f": {missing:,} questions have no prediction and count as wrong.")


def _comparison(systems: Sequence[System], tests: dict[str, PairedTest]) -> Iterator[Markup]:
    first, second = systems
    yield tag("h2", "Comparison")
    yield tag("p", _name(first, systems), " minus ", _name(second, systems))
    rows = [
        [METRICS[key], test.difference.describe("+.1f"), test.describe_p_value()]
        + [f"{count:,}" for count in (np.sum(gaps > 0), np.sum(gaps < 0), np.sum(gaps == 0))]
        for (key, test), gaps in zip(tests.items(), (first.scores - second.scores).T, strict=True)
    ]
    yield table(["score", "difference", "paired test", "first better", "second better", "tied"], rows)
    yield _note("p is the chance of so large a gap, either way, if the two were alike (a paired permutation test).")


def _breakdown(
    x_title: str, order: Sequence[str], systems: Sequence[System], groups: Sequence[list[Group]], joined: bool
) -> Iterator[Markup]:
    labels = [label for label in order if any(group.label == label for found in groups for group in found)]
    ticks = {label: (index + 0.5) / len(labels) for index, label in enumerate(labels)}

    def points(key: str, number: int) -> list[Point]:
        aside = 0.016 * (number - (len(systems) - 1) / 2)  # so that one system's bars do not hide the other's
        return [
            Point(
                ticks[group.label] + aside,
                getattr(group, key),
                group.questions,
                joined and group.label != "none",
            )
            for group in groups[number]
        ]

    yield _legend(systems, systems)
    charts = (
        chart(name, x_title, ticks, [points(key, n) for n in range(len(systems))]) for key, name in METRICS.items()
    )
    yield tag("div", *charts, class_="charts")
    rows = [
        [label, _name(system, systems), *_cells(group)]
        for label in labels
        for system, found in zip(systems, groups, strict=True)
        for group in found
        if group.label == label
    ]
    yield _figures([x_title, "system", "questions", "EM", "F1"], rows)


def _figures(header: list[str], rows: Sequence[Sequence[str]]) -> Markup:
    return tag("details", tag("summary", "The figures"), table(header, rows))


def _calibration(examples: Sequence[Example], systems: Sequence[System]) -> Iterator[Markup]:
    yield tag("h2", "Calibration")
    series: list[list[Point]] = [[] for _ in systems]
    rows = []
    for system, points in zip(systems, series, strict=True):
        name = _name(system, systems)
        if not system.spans:
            yield _note(name, " has no scored answers. Scores come from a model, not from a predictions file.")
            continue
        probabilities = np.array([system.spans[row.id].probability for row in examples if row.id in system.spans])
        exact = system.scores[[row.id in system.spans for row in examples], 0]
        error, means = breakdowns.calibration_error(probabilities, exact), (probabilities.mean(), 100 * exact.mean())
        summary = "over {:,} answers, with a mean score of {:.3f} and EM {:.1f}".format(len(exact), *means)
        yield tag("p", name, f": expected calibration error {error:.3f} {summary}.")
        for each in breakdowns.calibration_bins(probabilities, exact):
            percent = Interval(*(100 * value for value in each.exact_match))
            points.append(Point(each.mean_probability, percent, each.answers))
            scores = f"{each.start:.1f} to {each.end:.1f}"
            rows.append([scores, name, f"{each.answers:,}", f"{each.mean_probability:.3f}", percent.describe()])
    if rows:
        ticks = {f"{step / 5:.1f}": step / 5 for step in range(6)}
        yield _note("On the dashed line, a score is the chance of an exact match. Abstentions are left out.")
        yield tag("div", chart("EM", "the answer's score", ticks, series, diagonal=True), class_="charts")
        yield _figures(["scores", "system", "answers", "mean score", "EM"], rows)


def _errors(examples: Sequence[Example], systems: Sequence[System]) -> Iterator[Markup]:
    have_offsets = all(system.spans for system in systems)
    yield tag("h2", "Worst errors")
    yield _note(
        "Lowest F1 first, and among equals the most confident. Passages show ",
        tag("mark", "the system's answer", class_="predicted"),
        ", ",
        tag("mark", "a reference", class_="expected"),
        " and ",
        tag("mark", "their overlap", class_="predicted expected"),
        ".",
        "" if have_offsets else " An answer from a predictions file is marked where it first occurs.",
    )
    for system in systems:
        rival = next((other for other in systems if other is not system), None)
        worst = worst_errors(examples, system, rival, _ERRORS)
        yield tag("h3", _name(system, systems))
        yield from (_error(examples[index], index, system, systems) for index in worst)
        if not worst:
            yield _note("It gave no wrong answer.")


def _error(example: Example, index: int, system: System, systems: Sequence[System]) -> Markup:
    references = dict.fromkeys(reference.text for reference in example.references or ())
    facts = [tag("dt", "references"), tag("dd", shortened(" | ".join(references), _QUOTED_CHARACTERS) or "(no answer)")]
    for each in systems:
        answer = shortened(each.answers.get(example.id, "(no prediction)"), _QUOTED_CHARACTERS) or "(no answer)"
        score = f", score {each.spans[example.id].probability:.2f}" if example.id in each.spans else ""
        measures = tag("span", f" (F1 {100 * each.scores[index, 1]:.0f}{score})", class_="note")
        facts += [tag("dt", _name(each, systems)), tag("dd", tag("bdi", answer), measures)]
    facts += [tag("dt", "id"), tag("dd", shortened(example.id, _QUOTED_CHARACTERS))]
    question = tag("h4", shortened(example.question, _QUOTED_CHARACTERS), dir="auto")
    return tag("article", question, tag("dl", *facts), marked_passage(example, system))
