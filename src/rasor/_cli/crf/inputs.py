"""Opens a model, and the text or data that it is to label."""

from pathlib import Path
from typing import TYPE_CHECKING

from rasor._cli.crf.options import Format
from rasor._errors import RasorError

if TYPE_CHECKING:
    from rasor._tagging.labeller import Labeller
    from rasor.crf._corpora.corpus import Corpus


def load_model(path: Path, constrained: bool = True) -> "Labeller":
    from rasor._tagging.opening import open_labeller

    labeller = open_labeller(path)
    if not constrained:
        labeller.constraints = None
    return labeller


def read_inputs(
    labeller: "Labeller", data: Path | None, text: str | None, data_format: Format, encoding: str | None
) -> tuple["Corpus", list]:
    from rasor.crf._corpora.corpus import Corpus, from_text
    from rasor.crf._corpora.examples import inputs_of
    from rasor.crf._corpora.reading import Expected, read_corpus

    if data is not None and text is None:
        expected = Expected(labeller.labels, max(labeller._columns.inputs) + 1)
        corpus = read_corpus(data, data_format.of_corpus, expected, rules=labeller._rules, encoding=encoding)
    elif text is not None and data is None:
        corpus = Corpus("--text", "text", [from_text(text, labeller._rules)])
    else:
        raise RasorError("there must be one input: give either DATA or --text")
    return corpus, inputs_of(corpus, labeller._columns)
