"""The CPU time that reading PDFs takes, and how it grows with their pages.

    python benchmarks/pdf_speed.py FILE... [--other PYTHON]

`--other` names the Python of another installation of rasor, such as the last release. The two take turns.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pypdfium2
from machine import describe_cpu

TIMER = """
import json, sys, time, warnings
from rasor import read_document

warnings.simplefilter("ignore")
read_document(min(sys.argv[1:], key=lambda path: len(open(path, "rb").read())))  # imports are not counted
seconds = []
for path in sys.argv[1:]:
    start = time.process_time()
    read_document(path)
    seconds.append(time.process_time() - start)
print(json.dumps(seconds))
"""


def seconds(python, paths):
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH" or python == sys.executable}
    return json.loads(subprocess.check_output([python, "-c", TIMER, *paths], env=environment))


def fastest(pythons, paths, rounds):
    """For each Python, each file's best time."""
    times = [[seconds(python, paths) for python in pythons] for _ in range(rounds)]
    return [list(map(min, zip(*own, strict=True))) for own in zip(*times, strict=True)]


def repeated(path, times, out):
    with pypdfium2.PdfDocument(path) as source, pypdfium2.PdfDocument.new() as copy:
        for _ in range(times):
            copy.import_pages(source)
        copy.save(out)
    return out


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--other", metavar="PYTHON")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    print(describe_cpu())
    ours, *others = fastest([sys.executable, *filter(None, [options.other])], options.files, options.rounds)
    for number, path in enumerate(options.files):
        pages = len(pypdfium2.PdfDocument(path))
        ratio = "".join(f", {ours[number] / other[number]:.1f} times the other's" for other in others)
        print(f"{path.name}: {pages} pages, {1000 * ours[number] / pages:.1f} ms a page{ratio}")
    with tempfile.TemporaryDirectory() as scratch:
        copies = [repeated(options.files[0], times, Path(scratch) / f"{times}.pdf") for times in (1, 10)]
        [[once, tenfold]] = fastest([sys.executable], copies, options.rounds)
    print(f"ten times the pages of {options.files[0].name}: {tenfold / once:.1f} times as long")


if __name__ == "__main__":
    main()
