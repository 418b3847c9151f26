"""`rasor ask`"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rasor._cli.options import Force, Int8, Json, MinScore, Model, ReadAll
from rasor._cli.wildcards import expanded, names_files
from rasor._errors import RasorError, require_probability

Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="Of text files that are not Unicode, such as cp1251. Without it, it is guessed."),
]
Ocr = Annotated[bool, Option("--ocr", help="Read scanned pages and pictures. It needs the ocr extra.")]
IndexFolder = Annotated[Path | None, Option("--index", metavar="DIR", help="An index that `rasor index` made.")]


def ask(
    question: Annotated[str | None, Argument(metavar="QUESTION", help="Leave it out to be prompted.")] = None,
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="PATH",
            help="Folders and files, such as PDF, Word, Excel or text. With none, or -, standard input is read.",
            readable=False,
        ),
    ] = None,
    text: Annotated[str | None, Option("--text", metavar="TEXT", help="The text to read.")] = None,
    index: IndexFolder = None,
    where: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="Ask only the documents with this metadata, id or path, such as path=*.pdf."),
    ] = None,
    as_typed: Annotated[bool, Option("--as-typed", help="Do not correct the question's spelling.")] = False,
    questions: Annotated[
        Path | None, Option(metavar="FILE", help="Ask each line of a text file, or a table's question column.")
    ] = None,
    per_file: Annotated[bool, Option("--per-file", help="Give an answer from each file.")] = False,
    out: Annotated[Path | None, Option(metavar="TABLE.csv", help="Write the answers as a CSV table.")] = None,
    force: Force = False,
    encoding: Encoding = None,
    ocr: Ocr = False,
    model: Model = None,
    int8: Int8 = False,
    read_all: ReadAll = False,
    top_k: Annotated[int, Option(min=1, metavar="N", help="How many answers to show.")] = 1,
    every_item: Annotated[bool, Option("--all", help="Show every item of a list answer, in text order.")] = False,
    max_answer_words: Annotated[
        int | None, Option(min=1, metavar="N", help="The longest answer. Default: the model's limit.")
    ] = None,
    passages: Annotated[
        int | None, Option(min=1, metavar="N", help="Of a long text, read the N passages that match best.")
    ] = None,
    always_answer: Annotated[bool, Option("--always-answer", help="Show the best answer, however unlikely.")] = False,
    min_score: MinScore = None,
    as_json: Json = False,
) -> None:
    """Answer a question with a span of your text, files or index."""
    if question is not None and (question == "-" or os.path.exists(question) or names_files(question)):  # noqa: PTH110
        paths, question = [Path(question), *(paths or [])], None
    paths = expanded(paths or [])
    if question is not None and questions:
        raise RasorError(f"{question!r} is no file or folder, and --questions takes a QUESTION's place; leave one out")
    if question is not None and not question.strip():
        raise RasorError("the question is empty; give at least one word")
    prompts = question is None and questions is None
    if not paths and text is None and index is None:
        if prompts or sys.stdin is None or sys.stdin.isatty():
            raise RasorError("there is no text to read; give a question and a PATH, --text TEXT or --index DIR")
        paths = [Path("-")]
    if index and (paths or text is not None or per_file or encoding or ocr):
        raise RasorError("--index takes the place of paths, --text, --per-file, --encoding and --ocr; leave one out")
    if prompts and (per_file or out or Path("-") in paths):
        raise RasorError("--per-file, --out and text on standard input need a QUESTION or --questions FILE; add one")
    if require_probability("--min-score", min_score) is not None and always_answer:
        raise RasorError("--min-score withholds answers and --always-answer never does; leave one out")
    if every_item and (top_k != 1 or always_answer):
        raise RasorError("--all decides how many answers there are, as --top-k and --always-answer do; leave one out")
    if out and as_json:
        raise RasorError("--out writes a table and --json prints; leave one out")
    if out and out.suffix.lower() != ".csv":
        raise RasorError(f"--out writes CSV, but {out} has another ending; name a .csv file")
    if read_all and passages:
        raise RasorError("--read-all reads every passage and --passages only some; leave one out")
    wanted, passages = _wanted(where or []), sys.maxsize if read_all else passages

    from rasor._cli.asking import Asking, Sources
    from rasor._data.questions import read_questions
    from rasor._outputs import Output
    from rasor._search.collection import Options

    asked = read_questions(questions) if questions else [question] if question else []
    options = Options(top_k, not always_answer, max_answer_words, passages, min_score, every_item, wanted, as_typed)
    sources = Sources(paths, text, index, encoding, ocr, without=[out, questions])
    table = Output(out, sources.paths() + ([questions] if questions else []), force) if out else None
    asking = Asking(sources, model, int8, options)
    if prompts:
        asking.prompt(as_json)
    elif table:
        asking.write(asked, per_file, table)
    else:
        asking.show(asked, per_file, as_json, headed=per_file or questions is not None)


def _wanted(conditions: list[str]) -> dict[str, list[object]]:
    """A command line cannot tell 2030 from "2030", so either will do."""
    wanted: dict[str, list[object]] = {}
    for condition in conditions:
        key, is_pair, value = (part.strip() for part in condition.partition("="))
        if not key or not is_pair:
            raise RasorError(f"--where {condition[:60]} is not KEY=VALUE; write, for example, --where path=acme")
        wanted.setdefault(key, []).append(value)
        with suppress(ValueError, RecursionError):
            if not isinstance(parsed := json.loads(value), list | dict):
                wanted[key].append(parsed)
    return wanted
