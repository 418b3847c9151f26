"""CoNLL columns: a token a line, and a blank line after each sentence."""

import csv
import re
from collections import Counter
from collections.abc import Iterator

from rasor._errors import RasorError, warn_user
from rasor.crf._corpora.corpus import FIELD, Sentence, split_blocks

_MOST_TITLE_LINES = 3  # with the header
_QUOTED_ROW = re.compile(r'"[^\t]*"(?:\t"[^\t]*")+')
_BLANK_TOKEN = re.compile(r"\s*\t")  # a space or a line break that a tokenizer kept
_SETTING = re.compile(r"#\s*[\w.]+(?: \w+)? = ")
_HEADER = re.compile(r"(words?|tokens?|form)\s(.*\s)?(labels?|(\w+_)?tags?|ner|u?pos|chunk|bio|iob)", re.IGNORECASE)


def with_tabs(lines: list[str]) -> list[str]:
    """Columns that a spreadsheet parted by commas or semicolons are parted by tabs."""
    filled = [line.strip() for line in lines if line.strip() and not line.startswith(("# ", "-DOCSTART-"))]
    for mark in ";,":
        unspaced = sum(len(FIELD.findall(line.replace(f"{mark} ", mark))) == 1 for line in filled)
        if sum(mark in line for line in filled) > 0.9 * len(filled) and 2 * unspaced > len(filled):
            usual = Counter(line.count(mark) for line in filled).most_common(1)[0][0]
            margin = min((len(line) - len(line.lstrip(mark)) for line in filled if line.strip(mark)), default=0)
            return [
                line if line.startswith(("# ", "-DOCSTART-")) else _tabbed(line[margin:], mark, usual - margin)
                for line in lines
            ]
    return lines


def _tabbed(line: str, mark: str, marks_a_row: int) -> str:
    """A token that is the separator or a quotation mark may stand there without the quotes that CSV asks for."""
    if line == mark * (2 * marks_a_row + 1):  # a comma whose part of speech is a comma
        return "\t".join(mark * (marks_a_row + 1))
    if not line.strip(f"{mark} \t"):
        return ""
    if line.startswith(2 * mark) or (line.startswith(f'"{mark}') and line.count('"') == 1):
        return "\t".join([line[0], *line[2:].split(mark)])
    try:
        return "\t".join(next(csv.reader([line], delimiter=mark, skipinitialspace=True)))
    except csv.Error:  # a huge cell; the line is then reported for its number of columns
        return line


def read_conll(lines: list[str], source: str) -> Iterator[Sentence]:
    lines = with_tabs(lines)
    # In a file of bare words, a wide space is a word like any other.
    has_columns = any(len(FIELD.findall(line)) > 1 for line in lines if not line.startswith(("#", "-DOCSTART-")))
    blocks = list(split_blocks(lines, None if has_columns else " \t\f\v"))
    top = [each for block in blocks[:_MOST_TITLE_LINES] for each in block][:_MOST_TITLE_LINES]
    if header := next((number for number, line in top if _HEADER.fullmatch(line)), 0):
        title = "" if header == top[0][0] else "; so is what stands above it"
        warn_user(f"{source}, line {header}: read as a header, not a token{title}")
        blocks = [[each for each in block if each[0] > header] for block in blocks]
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
    blank_tokens = []
    for block in blocks:
        sentence = Sentence([], [])
        for number, line in block:
            row = split(line)
            width = usual[0][0] if usual else len(row)
            # "#" is also a token, so a comment must stand above its sentence and not look like a row.
            if not sentence.rows and (_SETTING.match(line) or (line.startswith("# ") and len(row) != width)):
                continue
            if len(row) == width - 1 and row[-1] == "O" and _BLANK_TOKEN.match(lines[number - 1]):
                blank_tokens.append(number)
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
    if blank_tokens:
        more = f" and {len(blank_tokens) - 1} more" if len(blank_tokens) > 1 else ""
        warn_user(f"{source}, line {blank_tokens[0]}{more}: left out a blank token with the label O")
