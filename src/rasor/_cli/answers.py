"""How `rasor ask` shows answers: on a terminal, as JSON, or as a table."""

import csv
import dataclasses
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from typer import style

from rasor._data.cells import spreadsheet_text
from rasor._errors import printable
from rasor._outputs import Output
from rasor._reading.answers import Answer, Found, Hit, place_of
from rasor._reading.yes_no import NOT_STATED

_PLACES = ("page", "line", "start", "end", "sentence", "section", "sheet", "cell", "slide")
_COLUMNS = ("file", "question", "answer", "score", *_PLACES, "skipped")
_PASSAGE_CHARACTERS = 600


class Result(NamedTuple):
    question: str
    file: str | None  # the one file that was asked, if each is asked apart
    found: list[Found]
    nothing_read: str | None = None  # why there was no text to ask
    skipped: str | None = None  # why the file was not read
    nearest: Callable[[], list[Hit]] | None = None
    is_yes_or_no: bool = False

    def answers(self) -> list[dict[str, Any]]:
        return [dataclasses.asdict(each.answer) for each in self.found]

    def as_row(self) -> dict[str, Any]:
        return {"file": self.file, "question": self.question, "answers": self.answers(), "skipped": self.skipped}

    def describe(self) -> str:
        if self.skipped:
            return f"Not read: {_one_line(self.skipped)}"
        if self.found:
            return "\n\n".join(map(_describe, self.found))
        if self.nothing_read:
            return f"No answer: {self.nothing_read}."
        verdict = "No answer found. Add --always-answer to see the best span anyway."
        verdict = f"{NOT_STATED.capitalize()}." if self.is_yes_or_no else verdict
        if nearest := self.nearest and self.nearest():
            return "\n\n".join([f"{verdict}\nThe nearest passages:", *map(_describe_passage, nearest)])
        return verdict

    def heading(self) -> str:
        return style(_one_line(f"{self.file}: {self.question}" if self.file else self.question), underline=True)


def _one_line(text: str) -> str:
    return printable(re.sub(r"\s+", " ", text))


def _said(answer: Answer) -> str:
    """Its words, or the verdict for which they are the evidence."""
    if isinstance(answer.value, bool):
        return "yes" if answer.value else "no"
    return NOT_STATED if answer.flag == NOT_STATED else answer.text


def _describe(found: Found) -> str:
    answer = found.answer
    before, after = (
        answer.sentence[: answer.start - found.sentence_start],
        answer.sentence[answer.end - found.sentence_start :],
    )
    before, quoted, after = map(_one_line, (before, answer.text, after))
    return (
        f"{style(_one_line(_said(answer)), bold=True)}  (score {answer.score:.2f}; {_whereabouts(answer)})\n"
        f"  {before}{style(f'[{quoted}]', fg='green', bold=True)}{after}"
    )


def _describe_passage(hit: Hit) -> str:
    text = _one_line(hit.text)
    shown = text if len(text) <= _PASSAGE_CHARACTERS else f"{text[:_PASSAGE_CHARACTERS]}..."
    return f"{style(_whereabouts(hit), bold=True)}\n  {shown}"


def _whereabouts(found: Answer | Hit) -> str:
    source = found.source and printable(found.source.removeprefix(f"{Path.cwd()}{os.sep}"))
    name = source or (None if found.id is None else _one_line(f"id {found.id}"))
    return ", ".join(filter(None, [name, _one_line(place_of(found))]))


def write_table(results: Iterable[Result], table: Output) -> int:
    """A row for each answer, and one with empty cells where there is none. Returns how many rows."""
    rows = 0
    # Without the byte-order mark, Excel reads a CSV file in the machine's own code page.
    with table.writing() as scratch, scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as stream:
        writer = csv.DictWriter(stream, _COLUMNS, extrasaction="ignore")
        writer.writeheader()
        for result in results:
            answers: list[Answer | None] = [each.answer for each in result.found]
            for answer in answers or [None]:
                row = dataclasses.asdict(answer) if answer else {}
                row |= {"file": result.file or row.get("source"), "question": result.question}
                row |= {"section": " > ".join(row.get("section", ())), "skipped": result.skipped}
                row |= {"answer": _said(answer), "score": round(answer.score, 4)} if answer else {}
                writer.writerow({key: _cell(value) for key, value in row.items()})
                rows += 1
    return rows


def _cell(value: object) -> object:
    return spreadsheet_text(_one_line(value)) if isinstance(value, str) else value
