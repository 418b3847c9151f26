"""`rasor crf inspect`"""

import json
from typing import Annotated, Any

import typer

from rasor._cli.crf.inputs import load_model, read_inputs
from rasor._cli.crf.options import DataFormat, Encoding, Format, Json, Model, OptionalData, Text
from rasor._cli.crf.printing import print_table
from rasor._errors import RasorError, printable


def inspect(
    model: Model,
    data: OptionalData = None,
    text: Text = None,
    sentence: Annotated[int, typer.Option(min=1, help="Which sentence of DATA to explain, from 1.")] = 1,
    label: Annotated[str | None, typer.Option(help="Show only the weights of this label.")] = None,
    top: Annotated[
        int | None, typer.Option(min=1, help="How many rows to show: by default 20 in a table, and 5 for a token.")
    ] = None,
    data_format: DataFormat = Format.auto,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Show the strongest features and transitions or, given a sentence, why it got its labels."""
    from rasor._tagging.opening import has_encoder
    from rasor._tagging.reports.inspection import explanation, strongest
    from rasor.crf._saving import model_file

    if has_encoder(model):
        raise RasorError(f"{model} has an encoder, and no features to show: use tag --json --nbest 3 for its doubts")
    weights, _ = model_file.load(model)
    if data is None and text is None:
        if label is not None and label not in weights.labels:
            raise RasorError(f"the model has no label {label!r}: use one of {weights.labels!r:.200}")
        report, show = strongest(weights, top or 20, label), _print_strongest
    else:
        if label is not None:
            raise RasorError("--label filters the weights, not a sentence's reasons: leave out one or the other")
        labeller = load_model(model)
        corpus, X = read_inputs(labeller, data, text, data_format, encoding)
        if sentence > len(X):
            raise RasorError(f"{corpus.source} has {len(X)} sentences: give a smaller --sentence")
        x = X[sentence - 1]
        report, show = explanation(weights, labeller._lattice(x), x, top or 5), _print_explanation
    if as_json:
        print(json.dumps(report))
    else:
        show(report)


def _print_strongest(report: dict[str, Any]) -> None:
    scheme = f" ({report['scheme']})" if report["scheme"] else ""
    print(f"{len(report['labels'])} labels{scheme}, {report['weights']:,} weights")
    for title in "features", "edge_features", "transitions":
        if entries := report[title]:
            print(f"\nStrongest {title.replace('_', ' ')}")
            *names, _ = entries[0]
            print_table([*names, "weight"], [[*(e[name] for name in names), f"{e['weight']:+.3f}"] for e in entries])


def _print_explanation(report: dict[str, Any]) -> None:
    for token in report["tokens"]:
        chosen, rival = (
            f"{token['label']} {token['probability']:.3f}",
            f"{token['rival']} {token['rival_probability']:.3f}",
        )
        print(printable(f"{token['token']}: {chosen}, against {rival}"))
        for reason in token["reasons"]:
            print(printable(f"  {reason['weight']:+7.3f}  {reason['feature']}"))
