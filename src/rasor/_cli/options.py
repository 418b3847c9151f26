"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Data = Annotated[Path, Argument(metavar="DATA", help="Questions and passages: CSV, xlsx, JSON(L) or Parquet.")]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="FIELD=NAME", help="Read a field from the column NAME, as in question=Frage."),
]
Model = Annotated[
    str | None,
    Option(
        metavar="M",
        help="fast, languages, accurate, paper, a model folder, or a Hugging Face OWNER/NAME. "
        "Default: fast or languages, by each document's language.",
    ),
]
Int8 = Annotated[bool, Option("--int8", help="Use 8-bit weights, which make a checkpoint smaller.")]
ReadAll = Annotated[bool, Option("--read-all", help="Read every part of a long text, and not only the promising ones.")]
AllowNoAnswer = Annotated[bool, Option("--allow-no-answer", help="Let the model leave an answer empty.")]
MinScore = Annotated[
    float | None,
    Option(metavar="S", help="Withhold answers that score under S, from 0 to 1. Default: the model's threshold."),
]
Force = Annotated[bool, Option("--force", help="Replace the output even if it was edited, or is not from rasor.")]
Json = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
