"""`rasor explain`"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rasor._cli.ask import Encoding, Ocr
from rasor._cli.options import Force, Int8, Model
from rasor._errors import RasorError, printable

if TYPE_CHECKING:
    from rasor._document.document import Document


def explain(
    question: Annotated[str, Argument(metavar="QUESTION")],
    out: Annotated[Path, Option(metavar="PICTURE", help="The .png, .svg or .pdf file to write.")],
    path: Annotated[Path | None, Argument(metavar="PATH", help="A document, or - for standard input.")] = None,
    text: Annotated[str | None, Option("--text", metavar="TEXT", help="The text to read.")] = None,
    model: Model = None,
    int8: Int8 = False,
    top_k: Annotated[int, Option(min=1, max=50, metavar="N", help="How many spans to list.")] = 5,
    encoding: Encoding = None,
    ocr: Ocr = False,
    force: Force = False,
) -> None:
    """Draw a picture of the spans that a model ranked highest, and what it attended to."""
    if not question.strip():
        raise RasorError("the question is empty; give at least one word")
    document = _document(path, text, encoding, ocr)
    from rasor._evaluation.explanation import explain_answer
    from rasor._evaluation.pictures import drawing
    from rasor._outputs import Output
    from rasor._progress import Progress, console
    from rasor._reading.locate import find_model
    from rasor._reading.scorer import open_scorer

    with drawing(Output(out, [path] if path else [], force)) as figure:
        from rasor._evaluation.explanation_picture import draw_explanation  # `drawing` has checked for matplotlib

        scorer = open_scorer(find_model(model, int8))
        with Progress("windows read", None) as progress:
            explanation = explain_answer(replace(scorer, on_windows_read=progress.advance), question, document)
        draw_explanation(figure, explanation, top_k)
    console.print(f"wrote {printable(str(out))}")


def _document(path: Path | None, text: str | None, encoding: str | None, ocr: bool) -> "Document":
    from rasor._document.document import Document
    from rasor._text.files import read_stream

    if text is not None:
        if path:
            raise RasorError(f"{path} and --text both name the text to read; give one of them")
        return Document(text)
    if path and str(path) != "-":
        from rasor._document.read import read_document

        return read_document(path, encoding=encoding, ocr=ocr)
    if sys.stdin is None or (not path and sys.stdin.isatty()):
        raise RasorError("there is no text to read; give a file, --text TEXT, or text on standard input")
    return Document(read_stream(sys.stdin.buffer, "standard input", encoding=encoding))
