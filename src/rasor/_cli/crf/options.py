"""The arguments and flags that several `rasor crf` commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rasor._errors import RasorError


class Format(StrEnum):
    auto = "auto"
    conll = "conll"
    conllu = "conllu"
    doccano = "doccano"
    json = "json"
    text = "text"
    document = "document"

    @property
    def of_corpus(self) -> str:
        if self is Format.document:
            raise RasorError("only tag reads whole documents, and only from files: choose another --format")
        return Format.doccano if self is Format.json else self


_DATA_HELP = "Columns, CoNLL-U, an export of doccano, Label Studio, Prodigy or spaCy, or a folder with seq.in."
Model = Annotated[Path, typer.Argument(help="A file that `rasor crf train` wrote.")]
Data = Annotated[Path, typer.Argument(help=_DATA_HELP)]
OptionalData = Annotated[Path | None, typer.Argument(help=f"{_DATA_HELP} Or raw text, one sequence a line.")]
DataFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="The format of DATA.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="That of DATA, such as euc-jp, if it is not UTF-8.")]
Text = Annotated[str | None, typer.Option(help="A text to use in place of DATA.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Constrained = Annotated[bool, typer.Option("--constraints/--no-constraints", help="Give only valid label sequences.")]
