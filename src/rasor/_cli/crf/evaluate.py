"""`rasor crf evaluate`"""

import json
from typing import Annotated, Any

import typer

from rasor._cli.crf.inputs import load_model
from rasor._cli.crf.options import Constrained, Data, DataFormat, Encoding, Format, Json, Model
from rasor._cli.crf.printing import print_table
from rasor._errors import printable


def evaluate(
    model: Model,
    data: Data,
    constrained: Constrained = True,
    confusions: Annotated[int, typer.Option(min=0, max=20, help="How many kinds of mistake to show.")] = 5,
    data_format: DataFormat = Format.auto,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Score a model, by entity for labels such as B-PER and by token for others, and show its commonest mistakes."""
    from rasor._tagging.reports.evaluation import evaluation
    from rasor.crf._corpora.reading import read_corpus

    labeller = load_model(model, constrained)
    corpus = read_corpus(data, data_format.of_corpus, rules=labeller._rules, encoding=encoding)
    report = evaluation(labeller, corpus, labeller._scheme is not None)
    if as_json:
        print(json.dumps(report))
        return
    for confusion in report["confusions"][:confusions]:
        _print_confusion(confusion)
    rows = [
        [_named(name), *(f"{scores[key]:.2f}" for key in ("precision", "recall", "f1")), scores["support"]]
        for name, scores in [*report["types"].items(), ("all", report)]
    ]
    print_table(["entity" if report["unit"] == "entity" else "label", "precision", "recall", "F1", "support"], rows)
    print(f"token accuracy {report['token_accuracy']:.2f}, sentence accuracy {report['sentence_accuracy']:.2f}")


def _named(entity_type: str) -> str:
    return entity_type or "untyped"


def _print_confusion(confusion: dict[str, Any]) -> None:
    types = dict.fromkeys(_named(confusion[side]) for side in ("true", "predicted") if confusion[side] is not None)
    print(printable(f"{confusion['kind']}, {' taken for '.join(types)}: {confusion['count']}"))
    for example in confusion["examples"]:
        quotes = dict.fromkeys(f'"{example[side]}"' for side in ("true", "predicted") if example[side])
        print(
            " ", printable(" ".join(f"line {example['line']}: {' as '.join(quotes)} in {example['context']}".split()))
        )
    print()
