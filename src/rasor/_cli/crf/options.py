"""The arguments and flags that several `rasor crf` commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    auto = "auto"
    conll = "conll"
    conllu = "conllu"
    doccano = "doccano"
    text = "text"


_DATA_HELP = "CoNLL columns, CoNLL-U, doccano JSON Lines, or a folder with seq.in and seq.out."
Model = Annotated[Path, typer.Argument(help="A file that `rasor crf train` wrote.")]
Data = Annotated[Path, typer.Argument(help=_DATA_HELP)]
OptionalData = Annotated[Path | None, typer.Argument(help=f"{_DATA_HELP} Or raw text, one sequence a line.")]
DataFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="The format of DATA.")]
Text = Annotated[str | None, typer.Option(help="A text to use in place of DATA.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Constrained = Annotated[bool, typer.Option("--constraints/--no-constraints", help="Give only valid label sequences.")]
