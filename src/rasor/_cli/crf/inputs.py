"""Opens a model, and the text or data that it is to label."""

from pathlib import Path
from typing import TYPE_CHECKING

from rasor._cli.crf.options import Format
from rasor._errors import RasorError

if TYPE_CHECKING:
    from rasor.crf import CRF
    from rasor.crf._corpora.corpus import Corpus
    from rasor.crf._saving.model_file import FileColumns


def load_model(path: Path, constrained: bool = True) -> tuple["CRF", "FileColumns"]:
    from rasor.crf import CRF
    from rasor.crf._saving.model_file import FileColumns

    crf = CRF.load(path)
    if crf.features is None:
        raise RasorError(f"{path} was trained on features made in Python: use it there, through CRF.load")
    if not constrained:
        crf.constraints = None
    return crf, crf._file_columns or FileColumns(tuple(range(crf._fitted().encoder.columns)))


def read_inputs(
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
