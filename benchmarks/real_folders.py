"""How many cells `extract` fills rightly in labelled folders, with no examples and with some, beside other tools.

python benchmarks/real_folders.py FOLDER... --examples 0 5 10 20 --invoice2data --plot docs/accuracy.png

A folder holds `documents/` and `expected.json`: {"fields": as for `extract`, "documents": {file: {field: label}}}. A
label may be a list of right values, and a cell with no label is not graded. Examples are drawn at random, and the other
documents are graded. Each figure is the mean of `--draws` draws. Speed includes reading the files and learning.

invoice2data runs with its built-in templates, and is given none for these documents. `--llm` names a chat model on the
Hub. It gets rasor's text of a document's start and one question at a time, and rasor reads the value out of its reply.
"""

import argparse
import json
import random
import subprocess
import tempfile
import time
from decimal import Decimal
from difflib import SequenceMatcher
from pathlib import Path
from statistics import fmean

from machine import describe_cpu

from rasor import Document, Reader, extract, read_document
from rasor._fields.fields import read_fields
from rasor._progress import track
from rasor._reading.candidates import all_evidence
from rasor._reading.decision import views_of
from rasor._values.document import DocumentValues

# What invoice2data calls our fields.
THEIR_NAMES = {
    "issuer": ("supplier",),
    "invoice_number": ("invoice_number", "contract_num"),
    "date": ("date", "issued_date"),
    "date_due": ("due_date",),
    "amount_untaxed": ("net",),
    "amount_tax": ("vat",),
    "amount": ("total", "total_amount", "gross_amount"),
}


def alternatives(label):
    return label if isinstance(label, list) else [label]


def is_right(value, label, kind):
    """A label's century is not trusted, and a long name may have a few of OCR's mistakes."""
    if value is None or label is None or isinstance(label, bool):
        return value is label
    if kind == "money":
        return isinstance(value, Decimal | float | int) and Decimal(str(value)) == Decimal(label)
    if kind == "date":
        return str(value)[2:10] == label[2:]
    given, wanted = ("".join(filter(str.isalnum, str(text).casefold())) for text in (value, label))
    return given == wanted or (
        sum(map(str.isalpha, wanted)) > 10 and SequenceMatcher(a=given, b=wanted).ratio() >= 0.85
    )


def graded(fields, labels, rows, seconds):
    """`rows` has each file's values, and the fields that were flagged."""
    right, trusted = [], []
    for file, (values, flagged) in rows.items():
        for name, label in labels[file].items():
            right.append(any(is_right(values.get(name), one, fields[name].get("type")) for one in alternatives(label)))
            if values.get(name) is not None and name not in flagged:
                trusted.append(right[-1])
    return {
        "right": 100 * fmean(right),
        "unflagged": 100 * len(trusted) / len(right),
        "wrong among those": 100 * trusted.count(False) / max(len(trusted), 1),
        "documents a second": len(rows) / seconds,
    }


def with_rasor(reader, fields, labels, count, draw):
    whole = [file for file in labels if labels[file].keys() == fields.keys()]
    checked = random.Random(draw).sample(whole, count)
    examples = [
        {"source": str(file)} | {name: alternatives(label)[0] for name, label in labels[file].items()}
        for file in checked
    ]
    others, started, rows = [file for file in labels if file not in checked], time.perf_counter(), {}
    for file, record in zip(others, extract(fields, others, reader, examples=examples or None), strict=True):
        values = {name: cell.text if cell.value is None else cell.value for name, cell in record.items() if cell}
        rows[file] = values, record.check
    return graded(fields, labels, rows, time.perf_counter() - started)


def with_invoice2data(fields, labels):
    """One run a file, since its output does not name the file. So its speed is not measured."""
    rows = {}
    for file in labels:
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "found.json")
            subprocess.run(["invoice2data", file, "-f", "json", "-o", out], capture_output=True, check=False)
            found = next(iter(json.loads(out.read_text()) if out.exists() else ()), {})
        rows[file] = {ours: found.get(theirs) for theirs, names in THEIR_NAMES.items() for ours in names}, ()
    return graded(fields, labels, rows, float("nan"))


def with_llm(name, fields, labels):
    from chat_model import ChatModel

    model, rows, started = ChatModel(name), {}, time.perf_counter()
    for file in track(labels, "documents", len(labels)):
        asked = [of for of in read_fields(fields) if of.name in labels[file]]
        text = read_document(file).text
        replies = model.replies(text, [of.settings.question for of in asked]) if asked else []
        rows[file] = {of.name: value_in(reply, of, text) for of, reply in zip(asked, replies, strict=True)}, ()
    return graded(fields, labels, rows, time.perf_counter() - started)


def value_in(reply, field, text):
    """The document's text settles what 03/04/20 means, as it does for rasor."""
    if not field.type:
        return None if reply.casefold() in ("", "none") else reply
    evidence = all_evidence([Document(f"{text}\n\n{reply}")])
    found = DocumentValues([each.passage for each in evidence], views_of(evidence)).mentions(field.type)
    return next((mention.value for mentions in found for mention in mentions if mention.start > len(text)), None)


def plot(curves, path):
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(6.4, 3.2), layout="constrained")
    for name, curve in curves.items():
        axes.plot(list(curve), list(curve.values()), marker="o", label=name)
    axes.set(xlabel="documents that you checked", ylabel="right cells in the others, %", ylim=(0, 100))
    axes.set_xticks(sorted({count for curve in curves.values() for count in curve}))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=130)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--examples", type=int, nargs="*", default=[0, 10])
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--model")
    parser.add_argument("--invoice2data", action="store_true", help="install it with its extra dateparser")
    parser.add_argument("--llm", help="such as HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--documents", type=int, help="grade only a fixed random sample of each folder")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    print(describe_cpu())
    reader, curves = Reader.load(arguments.model), {}
    for folder in arguments.folders:
        expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
        fields = expected["fields"]
        labels = {folder / "documents" / name: values for name, values in expected["documents"].items()}
        if arguments.documents and arguments.documents < len(labels):
            labels = dict(random.Random(0).sample(list(labels.items()), arguments.documents))

        def show(system, runs, folder=folder):
            figures = (f"{key} {fmean(run[key] for run in runs):.1f}" for key in runs[0])
            print(f"{folder.name}, {system}: {', '.join(figures)}", flush=True)

        for count in (count for count in arguments.examples if count < len(labels) / 2):
            runs = [with_rasor(reader, fields, labels, count, draw) for draw in range(arguments.draws if count else 1)]
            curves.setdefault(folder.name, {})[count] = fmean(run["right"] for run in runs)
            show(f"{count} examples", runs)
        if arguments.invoice2data:
            show("invoice2data", [with_invoice2data(fields, labels)])
        if arguments.llm:
            show(arguments.llm, [with_llm(arguments.llm, fields, labels)])
    if arguments.plot:
        plot({name: curve for name, curve in curves.items() if len(curve) > 1}, arguments.plot)


if __name__ == "__main__":
    main()
