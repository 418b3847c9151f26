"""`rasor predict`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from rasor._cli.options import AllowNoAnswer, Columns, Data, Force, Int8, MinScore, Model, ReadAll

_OUT_HELP = 'The file to write: {"id": "answer"}, or with offsets and scores if it ends in .jsonl, .csv or .tsv.'


def predict(
    data: Data,
    out: Annotated[Path, Option(metavar="FILE", help=_OUT_HELP)],
    model: Model = None,
    int8: Int8 = False,
    read_all: ReadAll = False,
    allow_no_answer: AllowNoAnswer = False,
    min_score: MinScore = None,
    columns: Columns = None,
    force: Force = False,
) -> None:
    """Answer every question of a data file."""
    from rasor._data.labelled import QuestionStream
    from rasor._data.prediction_files import require_known_format, write_predictions
    from rasor._errors import printable, require_probability
    from rasor._evaluation import predictions
    from rasor._outputs import Output
    from rasor._progress import console, track
    from rasor._reading.locate import load_scorer

    require_probability("--min-score", min_score)
    require_known_format(out)
    output = Output(out, [data], force)
    questions = QuestionStream(data, columns)
    total = questions.count_ahead()
    answers = predictions.predict(load_scorer(model, int8, read_all=read_all), questions, allow_no_answer, min_score)
    write_predictions(track(answers, "questions", total), output)
    console.print(f"wrote {questions.count} answers to {printable(str(out))}")
