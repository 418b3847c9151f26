"""CRF++ feature templates."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Self

from rasor._errors import RasorError
from rasor._text.files import read_text
from rasor.crf._text import split_lines

Columns = list[tuple[str, ...]]  # [column][token]

_MACRO = re.compile(r"%x\[\s*([-+]?\d{1,9})\s*,\s*(\d{1,9})\s*\]")


class Template:
    """The text of a CRF++ template file: `U` lines pair with a label, `B` lines with the previous label too."""

    def __init__(self, text: str, *, source: str = "template") -> None:
        if not isinstance(text, str):
            raise RasorError("a Template takes the text of the templates: use Template.read(path) for a file")
        self.text = text
        self._lines: dict[str, list[tuple[str, list[tuple[int, int]]]]] = {"U": [], "B": []}
        self._has_transitions = False
        self._columns_needed = 0
        for number, line in enumerate(map(str.strip, split_lines(text)), 1):
            if not line or line.startswith("#"):
                continue
            parts = _MACRO.split(line)
            if line[0] not in self._lines or any("%" in literal for literal in parts[::3]):
                raise RasorError(
                    f"{source}, line {number}: {line!r:.60} is not a template; "
                    "start with U or B, and write macros as %x[row,column]"
                )
            macros = [(int(row), int(column)) for row, column in zip(parts[1::3], parts[2::3], strict=True)]
            self._columns_needed = max([self._columns_needed, *(column + 1 for _, column in macros)])
            if line == "B":
                self._has_transitions = True
            else:
                self._lines[line[0]].append(("%s".join(parts[::3]), macros))
        if not self._has_transitions and not any(self._lines.values()):
            raise RasorError(f"{source} holds no templates: add a line such as U00:%x[0,0]")

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Self:
        return cls(read_text(Path(path)), source=str(path))

    def __repr__(self) -> str:
        return f"Template({self.text!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Template) and other.text == self.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Template, (self.text,)

    def _expand(self, kind: str, columns: Columns) -> list[list[str]]:
        """The attributes of each token from the `U` or the `B` lines."""
        length = len(columns[0])
        expanded = [
            [pattern % values for values in zip(*(shifted(columns[c], row) for row, c in macros), strict=True)]
            if macros
            else [pattern] * length
            for pattern, macros in self._lines[kind]
        ]
        tokens = [list(names) for names in zip(*expanded, strict=True)] or [[] for _ in range(length)]
        return tokens if kind == "U" else [[], *tokens[1:]]


def shifted(column: Sequence[str], by: int) -> list[str]:
    """Each token's neighbour `by` places away, with CRF++'s names for places outside the sequence."""
    length = len(column)
    before = [f"_B{place}" for place in range(by, min(by + length, 0))]
    after = [f"_B+{place - length + 1}" for place in range(max(by, length), by + length)]
    return [*before, *column[max(by, 0) : max(by + length, 0)], *after]
