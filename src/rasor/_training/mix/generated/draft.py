"""A generated document with its answers marked, and the labelled questions that it yields."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from rasor._data.examples import Reference

_MARK = re.compile("\x02([^\x1f]*)\x1f([^\x03]*)\x03")
_UNANSWERABLE_SHARE = 0.33
_MISREAD = dict(zip("Oo0Il1S5B8eacZGmu,.", "00O1II5S8Bcoe26nv.,", strict=True))
_MISREAD |= {"m": "rn", "n": "n ", "i": "l", "t": "f", "r": "", "/": "/ ", "-": "- ", "N": "M", ":": "", "$": "S"}


def marked(key: str, value: str) -> str:
    """`value` as the answer to the questions about `key`."""
    return f"\x02{key}\x1f{value}\x03"


def unmarked(text: str) -> str:
    return _MARK.sub(r"\2", text)


def spread(left: str, right: str, width: int) -> str:
    """A line of this width with text at both its ends."""
    return left + " " * max(2, width - len(unmarked(left + right))) + right


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(len(unmarked(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return [
        "".join(spread(cell, "", width + 3) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
    ]


def markdown(rows: Sequence[Sequence[str]]) -> list[str]:
    return [f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:])]


@dataclass
class Draft:
    """A key that can be asked about, and is not marked in the text, has no answer.

    "phone" is a wider key than "phone.home". Neither counts as absent where the other is given.
    """

    lines: list[str] = field(default_factory=list)
    wordings: dict[str, Sequence[str]] = field(default_factory=dict)
    favoured: Sequence[str] = ()  # keys that people ask about most
    capitals: bool = False
    noise: float = 0.0  # the share of look-alike characters that OCR misreads

    def questions(self, count: int, chance: Random) -> Iterator[tuple[str, str, tuple[Reference, ...]]]:
        """Up to `count` of (question, text, answers)."""
        text, answers = self.written(chance)
        return ((question, text, found) for question, found in self.asked(count, answers, chance))

    def asked(
        self, count: int, answers: dict[str, list[Reference]], chance: Random
    ) -> Iterator[tuple[str, tuple[Reference, ...]]]:
        """A key that is in `answers` with no place is not asked about."""
        given = [key for key in self.wordings if answers.get(key)]
        absent = [key for key in self.wordings if not any(_are_kin(key, other) for other in answers)]
        asked = set()
        for _ in range(count):
            keys = absent if chance.random() < _UNANSWERABLE_SHARE else given
            keys = keys + 3 * [key for key in self.favoured if key in keys]
            if keys and (key := chance.choice(keys)) not in asked:
                asked.add(key)
                yield chance.choice(self.wordings[key]), tuple(answers.get(key, ()))

    def each_question(self, chance: Random) -> Iterator[tuple[str, str, tuple[Reference, ...]]]:
        text, answers = self.written(chance)
        return ((chance.choice(asked), text, tuple(answers.get(key, ()))) for key, asked in self.wordings.items())

    def written(self, chance: Random) -> tuple[str, dict[str, list[Reference]]]:
        def scanned(piece: str) -> str:
            piece = piece.upper() if self.capitals else piece
            return "".join(_MISREAD.get(each, each) if chance.random() < self.noise else each for each in piece)

        source, end = "\n".join(self.lines), 0
        text = ""
        answers: dict[str, list[Reference]] = {}
        for mark in _MARK.finditer(source):
            text, value, end = (
                text + scanned(source[end : mark.start()]),
                scanned(mark[2]).strip() or mark[2],
                mark.end(),
            )
            answers.setdefault(mark[1], []).append(Reference(value, len(text)))
            text += value
        return text + scanned(source[end:]), answers


def _are_kin(key: str, other: str) -> bool:
    return f"{key}.".startswith(f"{other}.") or f"{other}.".startswith(f"{key}.")
