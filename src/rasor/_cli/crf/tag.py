"""`rasor crf tag`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rasor._cli.ask import Ocr
from rasor._cli.crf.inputs import load_model, read_inputs
from rasor._cli.crf.options import Constrained, DataFormat, Encoding, Format, Json, Model, Text
from rasor._cli.crf.printing import print_entity, print_row
from rasor._errors import RasorError

if TYPE_CHECKING:
    from rasor._tagging.labeller import Labeller
    from rasor.crf._corpora.corpus import Corpus

_DATA_HELP = (
    "A document or a folder of them; raw text, one sequence a line; data as for train; or - for standard input."
)


def tag(
    model: Model,
    data: Annotated[Path | None, typer.Argument(help=_DATA_HELP)] = None,
    text: Text = None,
    nbest: Annotated[int | None, typer.Option(min=1, help="With --json, add this many best label sequences.")] = None,
    constrained: Constrained = True,
    data_format: DataFormat = Format.auto,
    encoding: Encoding = None,
    ocr: Ocr = False,
    as_json: Json = False,
) -> None:
    """Label sequences. Columns get one more column; text and documents give entities with offsets and confidence."""
    if nbest and not as_json:
        raise RasorError("--nbest is reported in JSON: add --json")
    from rasor._chain.schemes import marks_entities
    from rasor._cli.crf.documents import holds_documents, tag_documents
    from rasor._progress import track
    from rasor._tagging.reports.tagging import tagging

    labeller = load_model(model, constrained)
    if data is not None and text is None and holds_documents(data, data_format):
        if nbest:
            raise RasorError("--nbest is for single sequences, not whole documents: leave it out")
        return tag_documents(labeller, data, encoding, ocr, as_json)
    corpus, X = read_inputs(labeller, data, text, data_format, encoding)
    if as_json:
        pairs = track(zip(corpus.sentences, X, strict=True), "tagging", len(X))
        print(json.dumps([tagging(labeller, sentence, x, nbest) for sentence, x in pairs]))
    elif corpus.format in ("text", "doccano") and marks_entities(labeller.labels):
        _print_entities(labeller, corpus)
    else:
        _print_columns(labeller, corpus, X)


def _print_entities(labeller: "Labeller", corpus: "Corpus") -> None:
    from rasor._progress import Progress
    from rasor._tagging.entities import entities_of

    texts = [sentence.text or "" for sentence in corpus.sentences]
    with Progress("characters", sum(map(len, texts))) as bar:
        found = list(entities_of(labeller, texts, bar.advance))
    for sentence, entities in zip(corpus.sentences, found, strict=True):
        for entity in entities:
            print_entity(sentence.lines[0], asdict(entity))


def _print_columns(labeller: "Labeller", corpus: "Corpus", X: list) -> None:
    from rasor._progress import track
    from rasor._tagging.reports.tagging import predictions

    found = list(track(predictions(labeller, corpus, X), "tagging", len(X)))
    for sentence, labels in zip(corpus.sentences, found, strict=True):
        for row, label in zip(sentence.rows, labels, strict=True):
            print_row([*row, label])
        print()
