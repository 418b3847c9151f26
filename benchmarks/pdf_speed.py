"""The CPU time that reading PDFs takes, and how it grows with their pages.

    python benchmarks/pdf_speed.py FILE... [--release ce77d43]

The two versions take turns, and each file's best time counts. `ce77d43` takes a page's text without its layout.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import peers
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


def seconds(environment, paths):
    return json.loads(subprocess.check_output([sys.executable, "-c", TIMER, *paths], env=os.environ | environment))


def fastest(environments, paths, rounds):
    """For each environment, each file's best time."""
    times = [[seconds(environment, paths) for environment in environments] for _ in range(rounds)]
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
    parser.add_argument("--release", default="ce77d43", help="the revision to compare with")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    print(describe_cpu())
    both = fastest([{}, {"PYTHONPATH": str(peers.installed(options.release))}], options.files, options.rounds)
    (ours, theirs), pages = map(sum, both), sum(len(pypdfium2.PdfDocument(path)) for path in options.files)
    print(f"{pages} pages: {1000 * ours / pages:.1f} ms a page, {ours / theirs:.1f} times as long as {options.release}")
    with tempfile.TemporaryDirectory() as scratch:
        copies = [repeated(options.files[0], times, Path(scratch) / f"{times}.pdf") for times in (1, 10)]
        [[once, tenfold]] = fastest([{}], copies, options.rounds)
    print(f"ten times the pages of {options.files[0].name}: {tenfold / once:.1f} times as long")


if __name__ == "__main__":
    main()
