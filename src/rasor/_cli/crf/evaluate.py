"""`rasor crf evaluate`"""

import json

from rasor._cli.crf.inputs import load_model
from rasor._cli.crf.options import Constrained, Data, DataFormat, Format, Json, Model
from rasor._cli.crf.printing import print_table
from rasor._errors import RasorError


def evaluate(
    model: Model,
    data: Data,
    constrained: Constrained = True,
    data_format: DataFormat = Format.auto,
    as_json: Json = False,
) -> None:
    """Score a model: by entity for labels such as B-PER, and by token for others."""
    from rasor._progress import track
    from rasor.crf._corpora.examples import inputs_of, labels_of
    from rasor.crf._corpora.reading import read_corpus
    from rasor.crf._reports.evaluation import evaluation

    crf, columns = load_model(model, constrained)
    corpus = read_corpus(data, data_format)
    X, y = inputs_of(corpus, columns), labels_of(corpus, columns, crf.scheme_ is not None)
    if not set(crf.classes_) & {label for labels in y for label in labels}:
        raise RasorError(f"{corpus.source} has none of the model's labels: name data that is labelled the same way")
    report = evaluation(y, [crf.predict_single(x) for x in track(X, "tagging", len(X))])
    if as_json:
        print(json.dumps(report))
        return
    rows = [
        [name, *(f"{scores[key]:.2f}" for key in ("precision", "recall", "f1")), scores["support"]]
        for name, scores in [*report["types"].items(), ("all", report)]
    ]
    print_table(["entity" if report["unit"] == "entity" else "label", "precision", "recall", "F1", "support"], rows)
    print(f"token accuracy {report['token_accuracy']:.2f}, sentence accuracy {report['sentence_accuracy']:.2f}")
