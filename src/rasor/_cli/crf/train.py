"""`rasor crf train`"""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from rasor._cli.crf.inputs import load_model
from rasor._cli.crf.options import Data, DataFormat, Encoding, Format
from rasor._errors import RasorError, printable, require_extra

if TYPE_CHECKING:
    from rasor._tagging.labeller import Examples, Labeller


def _for_features(help: str, *flag: str, **limits: Any) -> Any:
    return Option(*flag, help=help, rich_help_panel="With features", **limits)


def _for_encoder(help: str, *flag: str, **limits: Any) -> Any:
    return Option(*flag, help=help, rich_help_panel="With an encoder", **limits)


def train(
    data: Data,
    out: Annotated[Path, Option(help="The model file to write. Only an earlier model is replaced.")],
    dev: Annotated[Path | None, Option(help="Labelled data to score when training ends.")] = None,
    columns: Annotated[str | None, Option(help="The input columns, from 0, such as 0,1 or form,lemma.")] = None,
    label_column: Annotated[
        str | None, Option(help="The labels' column. By default the last; upos in CoNLL-U.")
    ] = None,
    unknown_label: Annotated[str | None, Option(help="The label, such as ?, of tokens that are not labelled.")] = None,
    keep_labels: Annotated[bool, Option("--keep-labels", help="Do not check IOB labels or rewrite IOB1.")] = False,
    threads: Annotated[int | None, Option(min=1, help="How many cores to use. By default, all.")] = None,
    data_format: DataFormat = Format.auto,
    encoding: Encoding = None,
    template: Annotated[Path | None, _for_features("A CRF++ template file, in place of the default features.")] = None,
    c1: Annotated[float | None, _for_features("The L1 penalty; by default 0.03.", min=0)] = None,
    c2: Annotated[float | None, _for_features("The L2 penalty; by default 0.01.", min=0)] = None,
    max_iterations: Annotated[int | None, _for_features("The most steps to take; by default 100.", min=1)] = None,
    min_freq: Annotated[float | None, _for_features("Leave out features seen fewer times with a label.")] = None,
    min_count: Annotated[int | None, _for_features("Leave out features seen fewer times in all.", min=1)] = None,
    all_possible_states: Annotated[
        bool | None, _for_features("Pair each feature with every label, as CRF++ does.", "--all-possible-states")
    ] = None,
    warm_start: Annotated[Path | None, _for_features("A model to continue from; its features are kept.")] = None,
    encoder: Annotated[str | None, _for_encoder("A Hugging Face model like BERT or RoBERTa.", metavar="NAME")] = None,
    epochs: Annotated[float | None, _for_encoder("Passes over the data; by default 3, or more for few.")] = None,
    learning_rate: Annotated[float | None, _for_encoder("By default 0.04 divided by the encoder's width.")] = None,
    resume: Annotated[bool | None, _for_encoder("Go on with a run that was stopped.", "--resume")] = None,
) -> None:
    """Train a tagger on labelled text, with features or with a pretrained encoder."""
    from rasor._files import replacing
    from rasor._progress import console
    from rasor._tagging.labeller import examples_of
    from rasor._tagging.reports.evaluation import evaluation
    from rasor.crf._corpora.examples import choose_columns
    from rasor.crf._corpora.reading import read_corpus

    settings = {"c1": c1, "c2": c2, "max_iterations": max_iterations, "min_freq": min_freq, "min_count": min_count}
    settings["all_possible_states"] = all_possible_states
    if encoder:
        _refuse(settings | {"template": template, "warm_start": warm_start}, "is for features, not for --encoder")
    else:
        _refuse({"epochs": epochs, "learning_rate": learning_rate, "resume": resume}, "needs --encoder")
    if warm_start and (template or columns):
        raise RasorError("--warm-start keeps that model's features and columns: leave out --template and --columns")
    inputs = [path for path in (data, dev, template) if path]
    _require_replaceable(out, inputs)
    old = load_model(warm_start) if warm_start else None
    corpus = read_corpus(data, data_format.of_corpus, rules=old._rules if old else None, trains=True, encoding=encoding)
    chosen = choose_columns(corpus, columns, label_column, words_alone=bool(encoder or old))
    if old:
        chosen = type(chosen)(old._columns.inputs, chosen.label if label_column else old._columns.label)
    examples = examples_of(corpus, chosen, not keep_labels, unknown_label)
    dev_corpus = read_corpus(dev, data_format.of_corpus, rules=examples.rules, encoding=encoding) if dev else None
    if dev_corpus:
        examples_of(dev_corpus, chosen, not keep_labels)  # so that a mistake in it shows before the training
    run = Path(f"{out}.run")
    with replacing(out, inputs) as scratch:  # first, so that a path that cannot be written fails before the training
        if encoder:
            labeller = _with_encoder(examples, encoder, epochs, learning_rate, run, bool(resume), threads)
        else:
            labeller = _with_features(examples, template, warm_start, settings | {"n_jobs": threads})
        scratch.write_bytes(labeller._to_bytes())
    if encoder:
        shutil.rmtree(run)
    scheme = f" ({labeller._scheme})" if labeller._scheme else ""
    console.print(printable(f"wrote {out}: {len(examples.X):,} sentences, {len(labeller.labels)} labels{scheme}"))
    if dev_corpus:
        console.print(f"dev F1 {evaluation(labeller, dev_corpus, not keep_labels)['f1']:.2f}")


def _with_features(examples: "Examples", template: Path | None, start: Path | None, settings: dict) -> "Labeller":
    from rasor._tagging.features import fit_features, usual_crf
    from rasor.crf import Template

    crf = usual_crf(start).set_params(**{name: value for name, value in settings.items() if value is not None})
    return fit_features(crf.set_params(features=Template.read(template)) if template else crf, examples)


def _with_encoder(
    examples: "Examples",
    encoder: str,
    epochs: float | None,
    learning_rate: float | None,
    run: Path,
    resume: bool,
    threads: int | None,
) -> "Labeller":
    require_extra("train", "torch", "transformers")
    import torch

    from rasor._training.tagging import train_encoder

    if threads:
        torch.set_num_threads(threads)
    return train_encoder(examples, encoder, epochs, learning_rate, run, resume).exported()


def _refuse(options: dict[str, Any], why: str) -> None:
    for name, value in options.items():
        if value is not None:
            raise RasorError(f"--{name.replace('_', '-')} {why}: leave it out")


def _require_replaceable(out: Path, inputs: list[Path]) -> None:
    """An earlier model may be replaced; any other file is somebody's data."""
    from rasor._tagging.opening import holds_tagger
    from rasor.crf._corpora.folder import FOLDER_FILES

    if not out.is_file():
        return
    sources = [path / name if path.is_dir() else path for path in inputs for name in FOLDER_FILES]
    if any(source.exists() and out.samefile(source) for source in sources):
        raise RasorError(f"--out {out} would overwrite an input: name another file")
    if out.stat().st_size and not holds_tagger(out):
        raise RasorError(f"{out} already holds something other than a CRF model; choose another --out")
