"""How often `--split` cuts a joined PDF at the right pages, and how often it cuts a single document.

    python benchmarks/splitting.py FOLDER

Each PDF in the folder must hold one document. Files of 2 to 5 of them are joined at random. No model is run.
"""

import argparse
import io
import json
import random
from itertools import accumulate
from pathlib import Path

import pypdfium2

from rasor._document.splitting import page_ranges, pages_of
from rasor._formats.file import File
from rasor._formats.formats import read_file


def first_pages(content):
    pages = pages_of(read_file(File(content, "joined.pdf", warn=lambda message: None)))
    return [each.start for each in page_ranges(pages)]


def is_cut_rightly(paths):
    joined, parts = pypdfium2.PdfDocument.new(), [pypdfium2.PdfDocument(path) for path in paths]
    for part in parts:
        joined.import_pages(part)
    joined.save(saved := io.BytesIO())
    return first_pages(saved.getvalue()) == list(accumulate(map(len, parts[:-1]), initial=1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    paths, draw = sorted(options.folder.glob("*.pdf")), random.Random(options.seed)
    right = sum(is_cut_rightly(draw.sample(paths, draw.randint(2, 5))) for _ in range(options.files))
    cut = sum(len(first_pages(path.read_bytes())) > 1 for path in paths)
    print(json.dumps({"joined": options.files, "cut_rightly": right, "single": len(paths), "single_cut": cut}))
