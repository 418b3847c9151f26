"""A table's cell as an answer, with the value that its column's type reads in it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise

from msgspec import structs

from rasor._fields.fields import Field
from rasor._fields.reading import Reading
from rasor._fields.rows.figures import digits_in, is_bare
from rasor._fields.rows.lines import Cell
from rasor._reading.answers import Answer
from rasor._reading.softmax import Span
from rasor._values.mentions import Mention

_MOST_SPACES = 200  # between two words of one quote


class Quoter:
    def __init__(self, reading: Reading) -> None:
        self._mentions: dict[str, list[Mention]] = {}
        # An answer counts the lines above it, which would take too long for each cell of a long table.
        self._has_lines = any(each.passage.line for each in reading.evidence)
        self._line_ends = [each.end() for each in re.finditer(r"\r\n?|\n", reading.document.text)]
        evidence = [each._replace(passage=structs.replace(each.passage, line=None)) for each in reading.evidence]
        self._reading = replace(reading, evidence=evidence)

    def _quoted(self, start: int, end: int, score: float, mention: Mention | None = None) -> Answer:
        answer = self._reading.answer(Span(0, start, end, 0.0, score, mention))
        return replace(answer, line=1 + bisect_right(self._line_ends, start)) if self._has_lines else answer

    def answer(self, asked: Field, cells: Sequence[Cell], score: float) -> Answer | None:
        """A text that wraps may be parted by other cells. Then the quote is its first part, and the value is all."""
        text, words = self._reading.document.text, [word for cell in cells for word in cell.words]
        places = [[words[0].start, words[0].end]]
        for before, word in pairwise(words):
            if before.end <= word.start <= before.end + _MOST_SPACES and not text[before.end : word.start].strip():
                places[-1][1] = word.end
            else:
                places.append([word.start, word.end])
        whole = " ".join(" ".join(text[start:end].split()) for start, end in places)
        if asked.type:
            if mention := self._mention(asked, places, whole):
                return self._quoted(mention.start, mention.end, score, mention)
            is_words = sum(map(str.isalpha, whole)) >= 2 * sum(map(str.isdecimal, whole))
            if is_words or asked.type_name not in ("date", "money"):
                return None
        answer = self._quoted(places[0][0], places[0][1], score)
        if asked.type:
            return replace(answer, value=None, flag=f'"{whole[:40]}" is not one {asked.type_name} value')
        boxes = tuple(box for start, end in places for box in self._reading.document.boxes(start, end))
        return replace(answer, value=whole, boxes=boxes) if len(places) > 1 else answer

    def _mention(self, asked: Field, places: list[list[int]], whole: str) -> Mention | None:
        assert asked.type
        values, text = self._reading.values, self._reading.document.text
        if asked.name not in self._mentions:
            found = chain(*values.answering(asked.type, asked.settings.question))
            self._mentions[asked.name] = sorted(found, key=lambda each: each.end)
        mentions = self._mentions[asked.name]
        for start, end in places:
            first = bisect_right(mentions, start, key=lambda each: each.end)
            for mention in mentions[first : first + 3]:
                left, right = mention.numeral or mention[:2]
                is_all = not is_bare(whole) or digits_in(text[left:right]) == digits_in(whole)
                if start <= left and right <= end and is_all:
                    return mention
        apart = values.within(asked.type, whole)  # in the text, it may run into the figure before it
        return apart[0]._replace(start=places[0][0], end=places[0][1]) if apart else None
