"""`rasor crf train`"""

from pathlib import Path
from typing import Annotated

import typer

from rasor._cli.crf.inputs import load_model
from rasor._cli.crf.options import Data, DataFormat, Format
from rasor._errors import RasorError


def train(
    data: Data,
    out: Annotated[Path, typer.Option(help="The model file to write. Only an earlier model is replaced.")],
    dev: Annotated[Path | None, typer.Option(help="Labelled data to score when training ends.")] = None,
    template: Annotated[
        Path | None, typer.Option(help="A CRF++ template file, in place of the default features.")
    ] = None,
    columns: Annotated[str | None, typer.Option(help="The input columns, from 0, such as 0,1 or form,lemma.")] = None,
    label_column: Annotated[
        str | None, typer.Option(help="The labels' column. By default the last; upos in CoNLL-U.")
    ] = None,
    c1: Annotated[float, typer.Option(min=0, help="The L1 penalty.")] = 0.03,
    c2: Annotated[float, typer.Option(min=0, help="The L2 penalty.")] = 0.01,
    max_iterations: Annotated[int, typer.Option(min=1, help="The most steps that training takes.")] = 100,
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
    threads: Annotated[int | None, typer.Option(min=1, help="How many cores to use. By default, all.")] = None,
    data_format: DataFormat = Format.auto,
) -> None:
    """Train a CRF on labelled sequences."""
    from rasor._files import replacing
    from rasor._progress import console
    from rasor.crf import CRF, Template
    from rasor.crf._corpora.examples import choose_columns, inputs_of, labels_of
    from rasor.crf._corpora.reading import read_corpus
    from rasor.crf._reports.evaluation import evaluation

    _require_replaceable(out, [path for path in (data, dev, template) if path])
    if warm_start and (template or columns):
        raise RasorError("--warm-start keeps that model's features and columns: leave out --template and --columns")
    corpus = read_corpus(data, data_format)
    if warm_start:
        crf, old = load_model(warm_start)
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


def _require_replaceable(out: Path, inputs: list[Path]) -> None:
    """An earlier model may be replaced; any other file is somebody's data."""
    from rasor.crf._corpora.folder import FOLDER_FILES
    from rasor.crf._saving.model_file import holds_model

    if not out.is_file():
        return
    sources = [path / name if path.is_dir() else path for path in inputs for name in FOLDER_FILES]
    if any(source.exists() and out.samefile(source) for source in sources):
        raise RasorError(f"--out {out} would overwrite an input: name another file")
    if out.stat().st_size and not holds_model(out):
        raise RasorError(f"{out} already holds something other than a CRF model; choose another --out")
