"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterator

from rasor._errors import RasorError
from rasor.crf._corpora.corpus import Sentence, split_blocks

CONLLU_COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
CONLLU_ROW = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}")


def read_conllu(lines: list[str], source: str) -> Iterator[Sentence]:
    for block in split_blocks(lines):
        sentence = Sentence([], [])
        for number, line in block:
            if line.startswith("#"):
                continue
            if not CONLLU_ROW.fullmatch(line):
                raise RasorError(
                    f"{source}, line {number}: {line!r:.60} is not CoNLL-U; give a number and nine more columns, "
                    "parted by tabs"
                )
            word_number, *row = line.split("\t")
            if word_number.isdigit():  # not a multi-word token (1-2) or an empty node (1.1)
                if int(word_number[:9]) != len(sentence.rows) + 1:
                    raise RasorError(
                        f"{source}, line {number}: word {word_number:.9} stands where word {len(sentence.rows) + 1} "
                        "should; put a blank line between sentences, and only there"
                    )
                sentence.rows.append(tuple(row))
                sentence.lines.append(number)
        if sentence.rows:
            yield sentence
