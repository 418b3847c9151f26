"""A system's worst answers, and their passages with the answers marked."""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rasor._data.examples import Example
from rasor._evaluation.markup import Markup, tag
from rasor._evaluation.systems import System

_WHOLE_PASSAGE_CHARACTERS = 1500
_REACH = 300  # what is kept of a longer passage on either side of an answer's start and end

Place = tuple[int, int]


def worst_errors(examples: Sequence[Example], system: System, rival: System | None, count: int) -> list[int]:
    """Indices of wrong answers: lowest F1 first, then the most confident, then those where the rival does best."""

    def badness(index: int) -> tuple[float, ...]:
        name = examples[index].id
        probability = system.spans[name].probability if name in system.spans else 0.0
        scattered = zlib.crc32(name.encode(errors="replace"))  # or ties would all come from the first article
        return system.scores[index, 1], -probability, -rival.scores[index, 1] if rival else 0.0, scattered

    wrong = (index for index, row in enumerate(examples) if row.id in system.answers and not system.scores[index, 0])
    return sorted(wrong, key=badness)[:count]


def marked_passage(example: Example, system: System) -> Markup:
    """The passage, or its parts near the system's answer and the first reference that it holds."""
    text, span = example.context, system.spans.get(example.id)
    references = (_locate(each.text, text, each.start or 0) for each in example.references or ())
    found = {
        "predicted": (span.start, span.end) if span else _locate(system.answers[example.id], text, 0),
        "expected": next(filter(None, references), None),
    }
    places = {kind: place for kind, place in found.items() if place}
    edges = sorted({edge for place in places.values() for edge in place})
    parts: list[str] = []
    for start, end in pairwise([0, *edges, len(text)]):
        piece = text[start:end]
        if len(text) > _WHOLE_PASSAGE_CHARACTERS and len(piece) > 2 * _REACH:
            head = piece[:_REACH] if start in edges or not edges else ""
            tail = piece[-_REACH:] if end in edges else ""
            piece = f"{head} […] {tail}"
        kinds = [kind for kind, (left, right) in places.items() if left <= start < end <= right]
        parts.append(tag("mark", piece, class_=" ".join(kinds)) if kinds else piece)
    return tag("p", *parts, dir="auto")


def _locate(answer: str, text: str, near: int) -> Place | None:
    """The occurrence that is closest to `near`, as whole words if there is one."""
    answer = answer.strip()
    if not answer or len(answer) > len(text):
        return None

    def occurrences() -> Iterator[tuple[bool, int, Place]]:
        for match in re.finditer(re.escape(answer), text):
            start, end = match.span()
            yield text[start - 1 : start].isalnum() or text[end : end + 1].isalnum(), abs(start - near), (start, end)

    return min(occurrences(), default=(True, 0, None))[2]
