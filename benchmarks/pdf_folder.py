"""Documents a second and peak memory of filling a table from a folder of PDFs, beside other ways to read them.

    python benchmarks/pdf_folder.py FIELDS FOLDER [--examples TABLE] [--release aa84b44] [--peer-documents 3]

Each run is a process of its own with an empty cache, and its time includes its start. Its memory is that of all its
processes together, with shared pages counted once. The peer is slow, so it gets only the first few documents, and its
start is left out. More fields and more documents are tried on every third document, and the time is split into steps
on every fifth. Run this on an idle Linux machine. With 100 documents on two cores, it takes about five minutes.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
import tomllib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import peers
import psutil
import pypdfium2
from machine import describe_cpu

from rasor import Reader, extract
from rasor._document import read
from rasor._fields import opening
from rasor._runtime.session import OnnxNetwork

BARE_TEXT = """
import sys, pypdfium2
for path in sys.argv[1:]:
    with pypdfium2.PdfDocument(path) as pdf:
        for page in pdf:
            page.get_textpage().get_text_range()
"""
# Any first few of them have about the mix of types that all twenty have.
TWENTY_FIELDS = [
    *[("What is the order number?", "text"), ("What is the total?", "money"), ("What is the order date?", "date")],
    *[("Who is the customer?", "text"), ("Who is the seller?", "text"), ("What is the net amount?", "money")],
    *[("When does it start?", "date"), ("What is the product?", "text"), ("What is the phone number?", "phone")],
    *[("What is the billing address?", "text"), ("How much is the commission?", "money"), ("Who sold it?", "text")],
    *[("When does it end?", "date"), ("What is the agency?", "text"), ("What is the commission rate?", "percent")],
    *[("What are the payment terms?", "text"), ("How much is the tax?", "money"), ("Who is the contact?", "text")],
    *[("When was it revised?", "date"), ("What is the account number?", "text")],
]


class Run(NamedTuple):
    documents: int
    seconds: float
    megabytes: float


def timed(arguments, documents, **environment):
    began, peak = time.perf_counter(), 0
    child = psutil.Popen([sys.executable, *arguments], env=os.environ | environment)
    while child.poll() is None:
        with suppress(psutil.Error):  # a process has ended, or the wait has
            peak = max(peak, sum(each.memory_full_info().pss for each in [child, *child.children(recursive=True)]))
            child.wait(0.25)
    assert child.returncode == 0
    return Run(documents, time.perf_counter() - began, peak / 2**20)


def run_extract(fields, paths, *flags, **environment):
    with tempfile.TemporaryDirectory() as scratch:
        command = ["-m", "rasor", "extract", fields, *paths, "--out", Path(scratch) / "table.jsonl", *flags]
        return timed(command, len(paths), RASOR_CACHE=scratch, **environment)


def run_peer(fields, paths):
    listed = tomllib.loads(fields.read_text(encoding="utf-8")).values()
    questions = [field if isinstance(field, str) else field["question"] for field in listed]
    texts = ["\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)) for path in paths]
    pairs = [(question, text) for text in texts for question in questions]
    result = peers.run(peers.PIPELINE, pairs)
    return Run(len(paths), len(pairs) / result["a_second"], result["megabytes"])


def cpu_by_step(fields, paths):
    """In this process, on one thread."""
    seconds = Counter()

    def count(step, owner, name, finish=lambda result: result):
        original = getattr(owner, name)

        def counted(*arguments):
            began = time.process_time()
            result = finish(original(*arguments))
            seconds[step] += time.process_time() - began
            return result

        setattr(owner, name, counted)

    count("parsing", opening, "read_file")
    count("structure", read, "structure_of")
    count("the model", OnnxNetwork, "run_all", list)
    reader, began = Reader.load(threads=1), time.process_time()
    for path in paths:  # one at a time, so that none is read ahead on another core
        list(extract(fields, [path], reader))
    seconds["the rest"] = time.process_time() - began - seconds.total()
    return seconds


def first_fields(count, scratch):
    lines = (f'f{n} = {{ question = {json.dumps(q)}, type = "{kind}" }}\n' for n, (q, kind) in enumerate(TWENTY_FIELDS))
    (path := scratch / f"{count}.toml").write_text("".join(list(lines)[:count]))
    return path


def show_growth(fields, some):
    """Copies make ten times as many documents, which are then no harder."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        two, twenty = (run_extract(first_fields(count, scratch), some) for count in (2, 20))
        print(f"twenty fields take {twenty.seconds / two.seconds:.1f} times as long as two")
        copies = [Path(shutil.copy(path, scratch / f"{n}.pdf")) for n, path in enumerate(10 * some)]
        for number, copy in enumerate(copies):
            with copy.open("ab") as file:
                file.write(b"%% %d\n" % number)  # no two are the same file
        once, tenfold = run_extract(fields, some), run_extract(fields, copies)
    print(
        f"ten times the documents take {tenfold.seconds / once.seconds:.1f} times as long,",
        f"and {tenfold.megabytes / once.megabytes:.2f} times the memory",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("fields", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--examples", type=Path, metavar="TABLE", help="also time learning from this checked table")
    parser.add_argument("--release", default="aa84b44", help='a revision to compare with, or ""')
    parser.add_argument("--peer-documents", type=int, default=3, help="0 leaves the peer out")
    parser.add_argument("--no-growth", action="store_true", help="leave out more fields and more documents")
    options = parser.parse_args()
    fields, paths = options.fields, sorted(options.folder.glob("*.pdf"))

    print(describe_cpu())
    runs = {"bare pdfium text": timed(["-c", BARE_TEXT, *paths], len(paths)), "rasor": run_extract(fields, paths)}
    if options.examples:
        runs["rasor with examples"] = run_extract(fields, paths, "--examples", options.examples)
    if options.release:
        runs[options.release] = run_extract(fields, paths, PYTHONPATH=str(peers.installed(options.release)))
    if options.peer_documents:
        runs[peers.PIPELINE] = run_peer(fields, paths[: options.peer_documents])
    base = options.release or "rasor"
    print(f"| system | documents a second | times {base} | peak MB |", "| --- " * 4 + "|", sep="\n")
    for system, run in runs.items():
        rate = run.documents / run.seconds
        print(f"| {system} | {rate:.2f} | {rate * runs[base].seconds / len(paths):.2f} | {run.megabytes:.0f} |")
    if not options.no_growth:
        show_growth(fields, paths[::3])
    steps = (f"{step} {1000 * own / len(paths[::5]):.0f} ms" for step, own in cpu_by_step(fields, paths[::5]).items())
    print("CPU time a document:", ", ".join(steps))


if __name__ == "__main__":
    main()
