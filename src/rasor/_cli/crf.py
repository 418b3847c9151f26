"""`rasor crf`: train, apply, score and inspect a CRF. Libraries load inside the commands, to keep `--help` quick."""

import json
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rasor._errors import RasorError, printable

if TYPE_CHECKING:
    from rasor.crf import CRF
    from rasor.crf._corpora.corpus import Corpus
    from rasor.crf._saving.model_file import FileColumns

app = typer.Typer(help="Label token sequences with a linear-chain CRF.", no_args_is_help=True)


class Format(StrEnum):
    auto = "auto"
    conll = "conll"
    conllu = "conllu"
    doccano = "doccano"
    text = "text"


_DATA_HELP = "CoNLL columns, CoNLL-U, doccano JSON Lines, or a folder with seq.in and seq.out."
Model = Annotated[Path, typer.Argument(help="A file that `rasor crf train` wrote.")]
Data = Annotated[Path, typer.Argument(help=_DATA_HELP)]
OptionalData = Annotated[Path | None, typer.Argument(help=f"{_DATA_HELP} Or raw text, one sequence a line.")]
DataFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="The format of DATA.")]
Text = Annotated[str | None, typer.Option(help="A text to use in place of DATA.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Constrained = Annotated[bool, typer.Option("--constraints/--no-constraints", help="Give only valid label sequences.")]


@app.command()
def train(
    data: Data,
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    dev: Annotated[Path | None, typer.Option(help="Labelled data to score when training ends.")] = None,
    template: Annotated[
        Path | None, typer.Option(help="A CRF++ template file, in place of the default features.")
    ] = None,
    columns: Annotated[str | None, typer.Option(help="The input columns, from 0, such as 0,1 or form,lemma.")] = None,
    label_column: Annotated[str | None, typer.Option(help="By default the last; upos in CoNLL-U.")] = None,
    c1: Annotated[float, typer.Option(min=0, help="The L1 penalty.")] = 0.03,
    c2: Annotated[float, typer.Option(min=0, help="The L2 penalty.")] = 0.01,
    max_iterations: Annotated[int, typer.Option(min=1)] = 100,
    min_freq: Annotated[float, typer.Option(help="Leave out features seen fewer times.")] = 0,
    all_possible_states: Annotated[
        bool, typer.Option("--all-possible-states", help="Pair each feature with every label, as CRF++ does.")
    ] = False,
    warm_start: Annotated[Path | None, typer.Option(help="A model to continue from; its features are kept.")] = None,
    unknown_label: Annotated[
        str | None, typer.Option(help="The label, such as ?, of tokens that are not labelled.")
    ] = None,
    keep_labels: Annotated[
        bool, typer.Option("--keep-labels", help="Do not check IOB labels or rewrite IOB1.")
    ] = False,
    threads: Annotated[int | None, typer.Option(min=1, help="By default, all cores.")] = None,
    data_format: DataFormat = Format.auto,
) -> None:
    """Train a CRF on labelled sequences."""
    from rasor._files import replacing
    from rasor._progress import console
    from rasor.crf import CRF, Template
    from rasor.crf._corpora.examples import choose_columns, inputs_of, labels_of
    from rasor.crf._corpora.reading import read_corpus
    from rasor.crf._reports import evaluation

    sources = [
        path / name if path.is_dir() else path
        for path in (data, dev, template)
        if path
        for name in ("seq.in", "seq.out")
    ]
    if out.exists() and any(source.exists() and out.samefile(source) for source in sources):
        raise RasorError(f"--out {out} would overwrite an input: name another file")
    if warm_start and (template or columns):
        raise RasorError("--warm-start keeps that model's features and columns: leave out --template and --columns")
    corpus = read_corpus(data, data_format)
    if warm_start:
        crf, old = _load(warm_start)
        chosen = type(old)(old.inputs, choose_columns(corpus, None, label_column).label if label_column else old.label)
    else:
        crf = CRF(features=Template.read(template) if template else "default")
        chosen = choose_columns(corpus, columns, label_column)
    y = labels_of(corpus, chosen, not keep_labels, unknown_label)
    X = inputs_of(corpus, chosen)
    if dev:
        dev_corpus = read_corpus(dev, data_format)
        y_dev, X_dev = labels_of(dev_corpus, chosen, not keep_labels), inputs_of(dev_corpus, chosen)
    crf.set_params(c1=c1, c2=c2, max_iterations=max_iterations, min_freq=min_freq, all_possible_transitions=True)
    crf.set_params(all_possible_states=all_possible_states, warm_start=True, n_jobs=threads, verbose=True)
    with replacing(out) as scratch:  # opened first, so that a path that cannot be written fails before the training
        crf.fit(X, y)
        crf._file_columns = chosen
        scratch.write_bytes(crf._to_bytes())
    scheme = f" ({crf.scheme_})" if crf.scheme_ else ""
    console.print(
        f"wrote {out}: {len(X):,} sentences, {len(crf.classes_)} labels{scheme}, {crf.num_attributes_:,} attributes, "
        f"{len(crf.loss_curve_)} iterations"
    )
    if dev:
        console.print(f"dev F1 {evaluation(y_dev, crf.predict(X_dev))['f1']:.2f}")


@app.command()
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
    crf, columns = _load(model, constrained)
    corpus, X = _inputs(crf, columns, data, text, data_format)

    from rasor._chain.schemes import marks_entities
    from rasor._progress import track
    from rasor.crf._reports import tagging

    pairs = list(zip(corpus.sentences, X, strict=True))
    if as_json:
        print(json.dumps([tagging(crf, sentence, x, nbest) for sentence, x in track(pairs, "tagging", len(pairs))]))
    elif corpus.format in ("text", "doccano") and marks_entities(crf.classes_):
        for report in [tagging(crf, sentence, x, None) for sentence, x in track(pairs, "tagging", len(pairs))]:
            for entity in report["entities"]:
                place = report["line"], entity["start"], entity["end"]
                _print_row([*place, entity["type"], f"{entity['confidence']:.3f}", " ".join(entity["text"].split())])
    else:
        predictions = [crf.predict_single(x) for x in track(X, "tagging", len(X))]
        for sentence, labels in zip(corpus.sentences, predictions, strict=True):
            for row, label in zip(sentence.rows, labels, strict=True):
                _print_row([*row, label])
            print()


@app.command()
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
    from rasor.crf._reports import evaluation

    crf, columns = _load(model, constrained)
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
    _print_table(["entity" if report["unit"] == "entity" else "label", "precision", "recall", "F1", "support"], rows)
    print(f"token accuracy {report['token_accuracy']:.2f}, sentence accuracy {report['sentence_accuracy']:.2f}")


@app.command()
def inspect(
    model: Model,
    data: OptionalData = None,
    text: Text = None,
    sentence: Annotated[int, typer.Option(min=1, help="Which sentence of DATA to explain, from 1.")] = 1,
    label: Annotated[str | None, typer.Option(help="Show only the weights of this label.")] = None,
    top: Annotated[int | None, typer.Option(min=1, help="Rows a table (20), or reasons a token (5).")] = None,
    data_format: DataFormat = Format.auto,
    as_json: Json = False,
) -> None:
    """Show the strongest features and transitions or, given a sentence, why it got its labels."""
    from rasor.crf._reports import explanation, strongest

    if data is None and text is None:
        from rasor.crf import CRF

        crf = CRF.load(model)
        if label is not None and label not in crf.classes_:
            raise RasorError(f"the model has no label {label!r}: use one of {crf.classes_!r:.200}")
        report, show = strongest(crf, top or 20, label), _print_strongest
    else:
        if label is not None:
            raise RasorError("--label filters the weights, not a sentence's reasons: leave out one or the other")
        crf, columns = _load(model)
        corpus, X = _inputs(crf, columns, data, text, data_format)
        if sentence > len(X):
            raise RasorError(f"{corpus.source} has {len(X)} sentences: give a smaller --sentence")
        report, show = explanation(crf, X[sentence - 1], top or 5), _print_explanation
    if as_json:
        print(json.dumps(report))
    else:
        show(report)


def _load(path: Path, constrained: bool = True) -> tuple["CRF", "FileColumns"]:
    from rasor.crf import CRF
    from rasor.crf._saving.model_file import FileColumns

    crf = CRF.load(path)
    if crf.features is None:
        raise RasorError(f"{path} was trained on features made in Python: use it there, through CRF.load")
    if not constrained:
        crf.constraints = None
    return crf, crf._file_columns or FileColumns(tuple(range(crf._fitted().encoder.columns)))


def _inputs(
    crf: "CRF", columns: "FileColumns", data: Path | None, text: str | None, data_format: Format
) -> tuple["Corpus", list]:
    from rasor.crf._corpora.corpus import Corpus, from_text
    from rasor.crf._corpora.examples import inputs_of
    from rasor.crf._corpora.reading import Expected, read_corpus

    if data is not None and text is None:
        corpus = read_corpus(data, data_format, Expected(crf.classes_, max(columns.inputs) + 1))
    elif text is not None and data is None:
        corpus = Corpus("--text", "text", [from_text(text)])
    else:
        raise RasorError("there must be one input: give either DATA or --text")
    return corpus, inputs_of(corpus, columns)


def _print_strongest(report: dict[str, Any]) -> None:
    scheme = f" ({report['scheme']})" if report["scheme"] else ""
    print(f"{len(report['labels'])} labels{scheme}, {report['weights']:,} weights")
    for title in "features", "edge_features", "transitions":
        if entries := report[title]:
            print(f"\nStrongest {title.replace('_', ' ')}")
            *names, _ = entries[0]
            _print_table([*names, "weight"], [[*(e[name] for name in names), f"{e['weight']:+.3f}"] for e in entries])


def _print_explanation(report: dict[str, Any]) -> None:
    for token in report["tokens"]:
        chosen, rival = (
            f"{token['label']} {token['probability']:.3f}",
            f"{token['rival']} {token['rival_probability']:.3f}",
        )
        print(printable(f"{token['token']}: {chosen}, against {rival}"))
        for reason in token["reasons"]:
            print(printable(f"  {reason['weight']:+7.3f}  {reason['feature']}"))


def _print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def _print_row(cells: Iterable[object]) -> None:
    print("\t".join(printable(str(cell)) for cell in cells))
