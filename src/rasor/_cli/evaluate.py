"""`rasor evaluate`"""

import json
import warnings
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, echo

from rasor._cli.options import AllowNoAnswer, Columns, Data, Force, Int8, Json, MinScore, ReadAll
from rasor._errors import RasorError, RasorWarning, printable, require_probability

if TYPE_CHECKING:
    from rasor._data.examples import Example
    from rasor._evaluation.systems import System
    from rasor._evaluation.uncertainty import PairedTest

_MODEL_HELP = "fast, languages, paper, a model folder, or a Hugging Face OWNER/NAME. Default: by each text's language."


def evaluate(
    data: Data,
    model: Annotated[list[str] | None, Option(metavar="M", help=_MODEL_HELP)] = None,
    int8: Int8 = False,
    read_all: ReadAll = False,
    predictions: Annotated[list[Path] | None, Option(metavar="FILE", help="Score a file that predict wrote.")] = None,
    allow_no_answer: AllowNoAnswer = False,
    min_score: MinScore = None,
    limit: Annotated[
        int | None, Option(metavar="N", min=1, help="Score N of the questions, the same each time.")
    ] = None,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write an HTML page of charts and errors.")] = None,
    columns: Columns = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Score a model, or a predictions file, by SQuAD's exact match and F1. Give any two to compare them."""
    from rasor._data.examples import sample
    from rasor._data.labelled import read_examples
    from rasor._evaluation.metrics import require_labels
    from rasor._evaluation.report import report_page
    from rasor._evaluation.systems import compare
    from rasor._outputs import Output
    from rasor._progress import console

    models, files = model or [], predictions or []
    if len(models) + len(files) > 2:
        raise RasorError(f"--model and --predictions name {len(models) + len(files)} systems; give one or two")
    if require_probability("--min-score", min_score) is not None and files and not models:
        raise RasorError("--min-score applies to a model, not to --predictions; give it to `rasor predict`")
    output = Output(report, [data, *files], force) if report else None
    questions = read_examples(data, columns)
    examples = [example for example in questions if example.references is not None]
    require_labels(examples or questions, str(data))
    if len(examples) < len(questions):
        _warn(f"{len(questions) - len(examples)} questions have no label and are left out; `rasor check` lists them")
    examples = sample(examples, limit) if limit else examples
    left_out = {example.id for example in questions} - {example.id for example in examples}
    with output.writing() if output else nullcontext() as scratch:
        systems = _systems(examples, left_out, models, files, int8, read_all, allow_no_answer, min_score)
        tests = compare(systems[0].scores, systems[1].scores) if len(systems) == 2 else {}
        if scratch:
            scratch.write_text(report_page(data.name, examples, systems, tests), encoding="utf-8")

    for system in systems:
        whose = f"{system.name}: " if tests else ""
        if system.totals["missing"]:
            _warn(f"{whose}{system.totals['missing']} questions have no prediction and count as wrong")
        if system.totals["extra"]:
            _warn(f"{whose}{system.totals['extra']} predictions have an id that is not in {data}")
    echo(json.dumps(_as_json(systems, tests), indent=2) if as_json else "\n".join(_lines(systems, tests)))
    if report:
        console.print(f"wrote {printable(str(report))}")


def _systems(
    examples: Sequence["Example"],
    left_out: set[str],
    models: list[str],
    files: list[Path],
    int8: bool,
    read_all: bool,
    allow_no_answer: bool,
    min_score: float | None,
) -> list["System"]:
    """Models come first. Every name is checked before any model runs."""
    from rasor._data.prediction_files import read_predictions
    from rasor._evaluation.systems import System

    of_files = []
    for path in files:
        answers = {name: answer for name, answer in read_predictions(path).items() if name not in left_out}
        of_files.append(System.of_answers(str(path), examples, answers))
    if files and not models:
        return of_files
    from rasor._reading.locate import load_scorer

    scorers = [(name or "default", load_scorer(name, int8, read_all=read_all)) for name in models or (None,)]
    if not allow_no_answer and min_score is None and any(not example.references for example in examples):
        _warn("some questions have no answer; add --allow-no-answer to let the model abstain")
    return [System.of_model(name, examples, scorer, allow_no_answer, min_score) for name, scorer in scorers] + of_files


def _as_json(systems: Sequence["System"], tests: dict[str, "PairedTest"]) -> dict[str, Any]:
    def figures(system: "System") -> dict[str, Any]:
        rows = [row._asdict() for row in system.thresholds]
        return system.totals | ({"thresholds": rows} if rows else {})

    if not tests:
        return figures(systems[0])
    first, second = ({"name": system.name, **figures(system)} for system in systems)
    gaps = {key: test.difference._asdict() | {"p_value": test.p_value} for key, test in tests.items()}
    return first | {"second": second, "difference": gaps}


def _lines(systems: Sequence["System"], tests: dict[str, "PairedTest"]) -> Iterator[str]:
    from rasor._evaluation.breakdowns import METRICS
    from rasor._evaluation.thresholds import table_lines

    for system in systems:
        scores, whose = system.totals, f"  {printable(system.name)}" if tests else ""
        for kind in ("", "answerable_", "unanswerable_"):
            if f"{kind}f1" in scores:
                count = f"{scores[f'{kind}questions']} {kind.replace('_', ' ')}questions"
                yield f"EM {scores[f'{kind}exact_match']:.3f}  F1 {scores[f'{kind}f1']:.3f}  ({count}){whose}"
    for key, test in tests.items():
        yield f"{METRICS[key]}, first minus second: {test.difference.describe('+.3f')}, {test.describe_p_value()}"
    for system in systems:
        if system.thresholds:
            yield f"\n{printable(system.name)}" if tests else ""
            yield from table_lines(system.thresholds)


def _warn(message: str) -> None:
    warnings.warn(message, RasorWarning, stacklevel=2)
