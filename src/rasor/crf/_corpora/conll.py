"""CoNLL columns: a token a line, and a blank line after each sentence."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator

from rasor._errors import RasorError, RasorWarning
from rasor.crf._corpora.corpus import FIELD, Sentence, split_blocks

_QUOTED_ROW = re.compile(r'"[^\t]*"(?:\t"[^\t]*")+')
_SETTING = re.compile(r"#\s*[\w.]+(?: \w+)? = ")
_HEADER = re.compile(r"(words?|tokens?|form)\s(.*\s)?(labels?|(\w+_)?tags?|ner|u?pos|chunk|bio|iob)", re.IGNORECASE)


def read_conll(lines: list[str], source: str) -> Iterator[Sentence]:
    blocks = list(split_blocks(lines))
    if blocks and _HEADER.fullmatch(blocks[0][0][1]):
        warnings.warn(
            f"{source}, line {blocks[0].pop(0)[0]}: read as a header, not a token", RasorWarning, stacklevel=2
        )
    filled = [line for block in blocks for _, line in block if not line.startswith("#")]
    # Spaces and tabs both part columns, as in CRF++, unless only the tabs give every line the same number.
    widths = Counter(len(FIELD.findall(line)) for line in filled)
    tabbed = len(widths) > 1 and 2 * sum("\t" in line for line in filled) > len(filled)

    quoted = bool(filled) and all(_QUOTED_ROW.fullmatch(line) for line in filled)

    def split(line: str) -> tuple[str, ...]:
        if quoted:  # a spreadsheet's "quote all"; otherwise a quotation mark is a token like any other
            return tuple(cell.replace('""', '"') for cell in line[1:-1].split('"\t"'))
        if tabbed and "\t" in line:
            return tuple(cell.strip(" ") for cell in line.split("\t") if cell.strip(" "))
        return tuple(FIELD.findall(line))

    usual = Counter(len(split(line)) for line in filled).most_common(1)
    for block in blocks:
        sentence = Sentence([], [])
        for number, line in block:
            row = split(line)
            width = usual[0][0] if usual else len(row)
            # "#" is also a token, so a comment must stand above its sentence and not look like a row.
            if not sentence.rows and (_SETTING.match(line) or (line.startswith("# ") and len(row) != width)):
                continue
            if len(row) != width:
                raise RasorError(
                    f"{source}, line {number}: {line!r:.60} has {len(row)} columns where the other lines have {width}; "
                    "mend or remove the line"
                )
            sentence.rows.append(row)
            sentence.lines.append(number)
        if sentence.rows:
            yield sentence
