"""`rasor crf tag`"""

import json
from typing import Annotated

import typer

from rasor._cli.crf.inputs import load_model, read_inputs
from rasor._cli.crf.options import Constrained, DataFormat, Format, Json, Model, OptionalData, Text
from rasor._cli.crf.printing import print_row
from rasor._errors import RasorError


def tag(
    model: Model,
    data: OptionalData = None,
    text: Text = None,
    nbest: Annotated[int | None, typer.Option(min=1, help="With --json, add this many best label sequences.")] = None,
    constrained: Constrained = True,
    data_format: DataFormat = Format.auto,
    as_json: Json = False,
) -> None:
    """Label sequences. Columns get one more column; raw text gives entities with offsets and confidence."""
    if nbest and not as_json:
        raise RasorError("--nbest is reported in JSON: add --json")
    crf, columns = load_model(model, constrained)
    corpus, X = read_inputs(crf, columns, data, text, data_format)

    from rasor._chain.schemes import marks_entities
    from rasor._progress import track
    from rasor.crf._reports.tagging import tagging

    pairs = list(zip(corpus.sentences, X, strict=True))
    if as_json:
        print(json.dumps([tagging(crf, sentence, x, nbest) for sentence, x in track(pairs, "tagging", len(pairs))]))
    elif corpus.format in ("text", "doccano") and marks_entities(crf.classes_):
        for report in [tagging(crf, sentence, x, None) for sentence, x in track(pairs, "tagging", len(pairs))]:
            for entity in report["entities"]:
                place = report["line"], entity["start"], entity["end"]
                print_row([*place, entity["type"], f"{entity['confidence']:.3f}", " ".join(entity["text"].split())])
    else:
        predictions = [crf.predict_single(x) for x in track(X, "tagging", len(X))]
        for sentence, labels in zip(corpus.sentences, predictions, strict=True):
            for row, label in zip(sentence.rows, labels, strict=True):
                print_row([*row, label])
            print()
