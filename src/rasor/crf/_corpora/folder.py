"""A folder with seq.in and seq.out: a sentence a line in the first, and its labels in the second."""

from itertools import zip_longest
from pathlib import Path

from rasor._errors import RasorError
from rasor._text.files import read_text
from rasor.crf._corpora.corpus import FIELD, Corpus, Sentence
from rasor.crf._text import TextRules, split_lines

FOLDER_FILES = "seq.in", "seq.out"


def read_folder(folder: Path, rules: TextRules, encoding: str | None) -> Corpus:
    paths = [folder / name for name in FOLDER_FILES]
    if not paths[0].is_file():
        raise RasorError(f"{folder} has no seq.in: name a data file, or a folder with seq.in and seq.out")
    paths = paths if paths[1].exists() else paths[:1]
    files = [split_lines(read_text(path, encoding=encoding)) for path in paths]
    sentences = []
    for number, lines in enumerate(zip_longest(*files, fillvalue=""), 1):
        columns = [FIELD.findall(line) for line in lines]
        if len(columns[0]) != len(columns[-1]):
            raise RasorError(
                f"{paths[-1]}, line {number}: {len(columns[-1])} labels for the {len(columns[0])} words of that line "
                "in seq.in; give one label a word"
            )
        if columns[0]:
            sentences.append(Sentence(list(zip(*columns, strict=True)), [number] * len(columns[0])))
    return Corpus(str(paths[-1]), "folder", sentences, rules)
