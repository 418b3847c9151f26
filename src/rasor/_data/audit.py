"""What `rasor check` says of a data set."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from rasor._data.examples import Example
from rasor._data.labelled import Flaw, LabelledData
from rasor._text.words import word_offsets

_COVERED_SHARE = 0.98
_LEAST_LIMIT, _MOST_LIMIT = 30, 120
_ROWS_SHOWN = 20


def answer_words(example: Example) -> int:
    """The length of its shortest answer; 0 if it has none."""
    return min((len(word_offsets(answer.text)) for answer in example.spans), default=0)


def fitting_answer_limit(examples: Iterable[Example]) -> int:
    """The multiple of ten words that holds an answer to nearly every question."""
    lengths = sorted(filter(None, map(answer_words, examples))) or [0]
    needed = lengths[math.ceil(_COVERED_SHARE * len(lengths)) - 1]
    return min(max(10 * math.ceil(needed / 10), _LEAST_LIMIT), _MOST_LIMIT)


def audit(data: LabelledData, max_answer_words: int) -> dict[str, Any]:
    usable = data.usable()
    lengths = zip(data.examples, data.places, map(answer_words, data.examples), strict=True)
    return {
        "questions": len(data.examples),
        "passages": len({example.context for example in data.examples} - {""}),
        "documents": len({example.article for example in data.examples if example.context}),
        "usable": len(usable),
        "answerable": sum(bool(example.references) for example in usable),
        "unanswerable": sum(example.references == () for example in usable),
        "unlabelled": sum(example.references is None for example in usable),
        "repaired": data.repairs.total(),
        "repairs": {how.name.lower(): count for how, count in data.repairs.items()},
        "renamed_ids": data.renamed_ids,
        "unplaced_answers": data.unplaced_answers,
        "unusable": [
            {"id": row.id, "place": row.place, "reason": row.flaw.name.lower(), "detail": row.detail}
            for row in data.unusable
        ],
        "max_answer_words": max_answer_words,
        "suggested_answer_words": fitting_answer_limit(usable),
        "too_long": [
            {"id": example.id, "place": place, "words": words}
            for example, place, words in lengths
            if words > max_answer_words
        ],
    }


def audit_lines(data: LabelledData, report: dict[str, Any]) -> Iterator[str]:
    sizes = (_counted(report[f"{noun}s"], noun) for noun in ("question", "passage", "document"))
    yield f"{data.name}: {', '.join(sizes)}"
    kinds = {"answerable": "with an answer", "unanswerable": "with no answer", "unlabelled": "not labelled"}
    yield f"usable: {report['usable']}" + "".join(f", {report[key]} {how}" for key, how in kinds.items() if report[key])
    yield f"repaired: {_counted(report['repaired'], 'answer')}"
    yield from (f"  {count} {how}" for how, count in data.repairs.most_common())
    if data.renamed_ids:
        yield f"renamed: {_counted(data.renamed_ids, 'repeated id')}, as in id#2"
    if data.unplaced_answers:
        further = _counted(data.unplaced_answers, "further answer")
        yield f"not in the passage: {further} to usable questions; they count in scores"
    yield f"unusable: {_counted(len(data.unusable), 'question')}"
    for flaw in Flaw:
        if rows := [str(row) for row in data.unusable if row.flaw is flaw]:
            yield f"  {len(rows)} {flaw}"
            yield from _first_of(rows, "    ", _ROWS_SHOWN)
    too_long = [f"question {row['id']}, {row['place']}: {row['words']} words" for row in report["too_long"]]
    advice = f"; fine-tuning would set the limit to {report['suggested_answer_words']}" if too_long else ""
    limit = report["max_answer_words"]
    yield f"longer than {limit} words: the answers to {_counted(len(too_long), 'question')}{advice}"
    yield from _first_of(too_long, "  ", _ROWS_SHOWN // 4)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _first_of(rows: list[str], indent: str, most: int) -> Iterator[str]:
    yield from (indent + row for row in rows[:most])
    if len(rows) > most:
        yield f"{indent}and {len(rows) - most} more, which --json lists"
