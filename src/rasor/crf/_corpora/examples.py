"""From a file's columns to inputs and checked labels."""

from typing import Any

from rasor._chain.schemes import marks_entities, split_label
from rasor._errors import RasorError, warn_user
from rasor.crf._corpora.conllu import CONLLU_COLUMNS
from rasor.crf._corpora.corpus import Corpus
from rasor.crf._corpora.label_repair import mended
from rasor.crf._saving.model_file import FileColumns


def choose_columns(corpus: Corpus, inputs: str | None, label: str | None, words_alone: bool = False) -> FileColumns:
    """By default the label is the last column and the inputs all before it; in CoNLL-U, UPOS and the word alone."""
    label_column = None if label is None else _column(label, corpus)
    if inputs is not None:
        return FileColumns(tuple(_column(name, corpus) for name in inputs.split(",")), label_column)
    before = 1 if corpus.format == "conllu" else corpus.width - 1 if label_column is None else label_column
    if label is None and corpus.format == "conll":
        _warn_of_labels_elsewhere(corpus)
    if words_alone:
        return FileColumns((next((at for at in range(before) if not _numbers_rows(corpus, at)), 0),), label_column)
    return FileColumns(tuple(range(max(before, 1))), label_column)


def _numbers_rows(corpus: Corpus, column: int) -> bool:
    return all(row[column].isdecimal() for sentence in corpus.sentences for row in sentence.rows)


def inputs_of(corpus: Corpus, columns: FileColumns) -> list[list[tuple[str, ...]]]:
    is_text = corpus.format in ("text", "doccano", "folder")
    width = min(corpus.width, 1) if is_text else corpus.width
    if is_text and len(columns.inputs) == 1:  # whichever column held the words
        return [[row[:1] for row in sentence.rows] for sentence in corpus.sentences]
    if 0 < width <= max(columns.inputs):
        raise RasorError(
            f"the model reads columns {','.join(map(str, columns.inputs))}, and {corpus.source} has only "
            + ("words" if width == 1 else f"columns 0 to {width - 1}")
            + ": add the columns, or train with --columns 0 to work on words alone"
        )
    return [[tuple(row[column] for column in columns.inputs) for row in sentence.rows] for sentence in corpus.sentences]


def labels_of(corpus: Corpus, columns: FileColumns, mend: bool, unknown: str | None = None) -> list[list[Any]]:
    """With `mend`, labels that mostly mark entities must all do so, and are rewritten to obey IOB2 or BIOES."""
    if not corpus.width:
        raise RasorError(f"{corpus.source} holds no tokens: name a file of labelled sentences")
    column = CONLLU_COLUMNS.index("upos") if corpus.format == "conllu" else corpus.width - 1
    if columns.label is not None and corpus.format in ("conll", "conllu"):
        column = columns.label
    inputs = columns.inputs if corpus.format in ("conll", "conllu") else (0,)
    if column in inputs or column >= corpus.width:
        line = next(sentence.lines[0] for sentence in corpus.sentences if sentence.rows)
        cures = {"folder": "add seq.out", "doccano": 'add "label": [[start, end, "TYPE"]]'}
        cure = cures.get(corpus.format, "give the label a column of its own, after a space or a tab")
        raise RasorError(f"{corpus.source}, line {line}: there is no label beside the input columns; {cure}")
    y = [[row[column] for row in sentence.rows] for sentence in corpus.sentences]
    if corpus.format == "conllu" and all(label == "_" for labels in y for label in labels):
        raise RasorError(f"{corpus.source} has only _ as {CONLLU_COLUMNS[column]}: choose another --label-column")
    if unknown is None:
        return mended(corpus, y) if mend else y
    # Beside an unknown label, I-PER may well be right, so these are taken as they stand.
    return [[None if label == unknown else label for label in labels] for labels in y]


def _warn_of_labels_elsewhere(corpus: Corpus) -> None:
    rows = (row for sentence in corpus.sentences[:1000] for row in sentence.rows)
    columns = [set(column) for column in zip(*rows, strict=True)]
    marking = [n for n, cells in enumerate(columns) if marks_entities(cells) and any("-" in cell for cell in cells)]
    if marking and not any(split_label(cell.upper())[0] for cell in columns[-1]):
        warn_user(
            f"{corpus.source}: column {marking[-1]} looks like the labels, but the last column is taken for them; "
            "choose with --label-column and --columns"
        )


def _column(name: str, corpus: Corpus) -> int:
    name = name.strip().lower()
    if corpus.format == "conllu" and name in CONLLU_COLUMNS:
        return CONLLU_COLUMNS.index(name)
    if name not in map(str, range(corpus.width)):
        names = f", or one of {', '.join(CONLLU_COLUMNS)}" if corpus.format == "conllu" else ""
        raise RasorError(f"{corpus.source} has no column {name!r}: give a number from 0 to {corpus.width - 1}{names}")
    return int(name)
