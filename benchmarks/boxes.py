"""Whether the words that poppler finds inside an answer's boxes are the answer.

    python benchmarks/boxes.py FIELDS FOLDER [--files 20]

It needs poppler's `pdftotext`. An answer may begin or end inside one of poppler's words, as in "(12/30/19-03/29/20)",
so a word that a box cuts may count whole, in part or not at all. Spaces, and hyphens at the ends of lines, are ignored.
"""

import argparse
import re
import subprocess
import unicodedata
from pathlib import Path

from lxml import html

from rasor import extract

SLACK = 0.5  # points


def words_of(path, page):
    """Each with its left, top, right and bottom."""
    command = ["pdftotext", "-bbox", "-cropbox", "-f", str(page), "-l", str(page), path, "-"]
    tree = html.fromstring(subprocess.check_output(command, stderr=subprocess.DEVNULL).decode())
    return [
        (word.text or "", *(float(word.get(side)) for side in ("xmin", "ymin", "xmax", "ymax")))
        for word in tree.iter("word")
    ]


def bare(text):
    return re.sub(r"[\s\xad‐-]", "", unicodedata.normalize("NFKC", text))


def inside(words, box):
    """The words on the box's line that it touches, each with how much of it lies to the left and to the right."""
    for text, left, top, right, bottom in sorted(words, key=lambda word: word[1]):
        if box.top < (top + bottom) / 2 < box.bottom and left < box.right - SLACK and box.left + SLACK < right:
            yield text, box.left - left > SLACK, right - box.right > SLACK


def agrees(answer, found):
    """The boxes hold all of the answer, and no letter of another word."""
    patterns = []
    for text, is_cut_left, is_cut_right in found:
        text = bare(text)
        starts = range(1, len(text) + 1) if is_cut_left else [0]
        ends = range(len(text)) if is_cut_right else [len(text)]
        patterns.append("|".join(re.escape(text[start:end]) for start in starts for end in ends))
    return bool(re.fullmatch("".join(f"(?:{pattern})" for pattern in patterns), bare(answer.text)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("fields", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=20)
    options = parser.parse_args()

    paths = sorted(options.folder.glob("*.pdf"))[: options.files]
    answers = right = cut = 0
    for path, record in zip(paths, extract(options.fields, paths), strict=True):
        for name in record:
            if answer := record[name]:
                found = [word for box in answer.boxes for word in inside(words_of(path, box.page), box)]
                answers += 1
                if agrees(answer, found):
                    right += 1
                    cut += any(any(word[1:]) for word in found)
                else:
                    print(f"{path.name}, {name}: {answer.text!r}, but poppler has {[word[0] for word in found]}")
    print(f"{right} of {answers} answers in {len(paths)} PDFs are the words in their boxes; {cut} of them cut a word")


if __name__ == "__main__":
    main()
