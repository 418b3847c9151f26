"""What examples teach: accuracy, the cost of a wrong label, the time of a fit, and whether `max_error` is kept.

python benchmarks/learning.py FOLDER --examples 5 10 20 --slip
python benchmarks/learning.py FOLDER --examples 40 --max-error 0.1 --draws 100
python benchmarks/learning.py receipts.json.gz --types date=date total=money --date-order dmy

FOLDER is as for real_folders.py. A file in SQuAD's format has a document in each paragraph, and its questions' ids end
in "-" and the field's name. The model reads each document once, so that many draws of examples cost little.

With --slip, each field has one wrong label: the reader's likeliest wrong value, in an example drawn at random.
A field's promise counts as broken if too many of its unflagged cells in the other documents are wrong. Those are a
sample too, so a promise that was kept may be counted as broken.
"""

import argparse
import gzip
import json
import random
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from real_folders import alternatives, is_right

from rasor import Document, Reader
from rasor._fields.copying import meant
from rasor._fields.doubts import SURE
from rasor._fields.extraction import Extractor
from rasor._fields.fields import read_fields
from rasor._fields.learning.learned import Example, learn
from rasor._fields.learning.rankings import by_reader
from rasor._fields.learning.study import Study
from rasor._fields.lessons import Lessons
from rasor._fields.reading import Reading
from rasor._progress import track


class Labelled(NamedTuple):
    reading: Reading
    study: Study
    fields: dict
    labels: dict  # each field's right values, the first being the one that a person would type

    def value(self, span):
        if span is None:
            return None
        return span.mention.value if span.mention else self.reading.document.text[span.start : span.end]

    def is_right(self, name, span):
        kind = self.study.types[name] and self.study.types[name].name
        labels = (label and str(label) for label in self.labels[name])
        return any(is_right(self.value(span), label, kind) for label in labels)


def from_folder(folder):
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    return expected["fields"], [(folder / "documents" / name, own) for name, own in expected["documents"].items()]


def from_squad(file, types, date_order):
    fields, documents = {}, []
    for article in json.loads(gzip.decompress(file.read_bytes()))["data"]:
        for paragraph in article["paragraphs"]:
            labels = {}
            for question in paragraph["qas"]:
                name = question["id"].partition("-")[2]
                fields[name] = {"question": question["question"], "type": types.get(name, "text")}
                if types.get(name) == "date":
                    fields[name]["date_order"] = date_order
                labels[name] = sorted((answer["text"] for answer in question["answers"]), key=len)
            documents.append((Document(paragraph["context"]), labels))
    return fields, documents


def read_once(given, documents):
    fields = {of.name: of for of in read_fields(given)}
    extractor = Extractor(list(fields.values()), Reader.load(), warn=None, lessons=Lessons(frozenset(fields)))
    readings = track(extractor.readings(source for source, _ in documents), "documents", len(documents))
    for reading, (_, labels) in zip(readings, documents, strict=True):
        values = {
            name: [label and meant(reading, fields[name], label) for label in alternatives(own)]
            for name, own in labels.items()
        }
        yield Labelled(reading, extractor.study(reading), fields, values)


def with_slips(checked, examples, chance):
    examples = [example._replace(cells=dict(example.cells)) for example in examples]
    for name in examples[0].cells:
        for number in chance.sample(range(len(checked)), len(checked)):
            document = checked[number]
            wrong = (span for span in by_reader(name, document.study).spans if not document.is_right(name, span))
            if (value := next(filter(None, map(document.value, wrong)), None)) is not None:
                examples[number].cells[name] = value
                break
    return examples


class Cell(NamedTuple):
    name: str
    is_right: bool
    is_unflagged: bool
    needs_reader: bool


def cells_of(documents, learned=None, max_error=None):
    lessons = Lessons(figures=learned.figures, max_error=max_error) if learned else Lessons()
    for document in documents:
        for name in document.labels:
            settled = learned and learned.without_reader(name, document.study)
            ranking = settled or (learned.with_reader if learned else by_reader)(name, document.study)
            answer = ranking.answer
            is_sure = bool(answer) and answer.probability >= lessons.threshold(
                document.fields[name], ranking.is_measured
            )
            has_flag = answer and answer.mention and answer.mention.flag
            yield Cell(name, document.is_right(name, answer), is_sure and not has_flag, not settled)


def summary(draws):
    def percent(of):
        return f"{100 * fmean(fmean(of(cells) or [0]) for cells in draws):5.1f}"

    names = dict.fromkeys(cell.name for cell in draws[0])
    fields = (f"{name} {percent(lambda cells: [c.is_right for c in cells if c.name == name])}" for name in names)  # noqa: B023
    return (
        f"right {percent(lambda cells: [cell.is_right for cell in cells])}, "
        f"unflagged {percent(lambda cells: [cell.is_unflagged for cell in cells])}, "
        f"wrong among those {percent(lambda cells: [not cell.is_right for cell in cells if cell.is_unflagged])}, "
        f"reader asked {percent(lambda cells: [cell.needs_reader for cell in cells])} ({', '.join(fields)})"
    )


def promises(draws, max_error):
    made = broken = possible = 0
    for cells in draws:
        for name in {cell.name for cell in cells}:
            wrong = [not cell.is_right for cell in cells if cell.name == name and cell.is_unflagged]
            possible, made, broken = possible + 1, made + bool(wrong), broken + (sum(wrong) > max_error * len(wrong))
    return f"of {possible} fields in all draws, {made} made the promise and {broken} broke it"


def measure(documents, count, options):
    fields = max(len(document.labels) for document in documents)
    whole = [number for number, document in enumerate(documents) if len(document.labels) == fields]
    runs, seconds = defaultdict(list), []
    for draw in track(range(options.draws), "draws", options.draws):
        chance = random.Random(draw)
        numbers = chance.sample(whole, count)
        checked = [documents[number] for number in numbers]
        others = [document for number, document in enumerate(documents) if number not in numbers]
        examples = [Example(each.study, {name: own[0] for name, own in each.labels.items()}) for each in checked]
        started = time.process_time()
        learned = learn(examples, options.max_error)
        seconds.append(time.process_time() - started)
        runs["untaught"].append(list(cells_of(others)))
        runs["taught"].append(list(cells_of(others, learned, options.max_error)))
        if options.slip:
            runs["with slips"].append(list(cells_of(others, learn(with_slips(checked, examples, chance)))))
    print(f"{count} examples, fitted in {fmean(seconds):.2f} s of CPU time")
    for name, draws in runs.items():
        print(f"  {name:10} {summary(draws)}", flush=True)
    if options.max_error:
        print(f"  {promises(runs['taught'], options.max_error)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--examples", type=int, nargs="+", default=[10])
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--slip", action="store_true")
    parser.add_argument("--max-error", type=float, help=f"in place of the score {SURE}")
    parser.add_argument("--types", nargs="+", default=[], metavar="FIELD=TYPE", help="for a file in SQuAD's format")
    parser.add_argument("--date-order", help="likewise")
    options = parser.parse_args()
    types = dict(each.split("=") for each in options.types)
    given = from_folder(options.data) if options.data.is_dir() else from_squad(options.data, types, options.date_order)
    started = time.process_time()
    documents = list(read_once(*given))
    seconds = (time.process_time() - started) / len(documents)
    print(f"{len(documents)} documents, read in {seconds:.2f} s of CPU time each")
    for count in options.examples:
        measure(documents, count, options)


if __name__ == "__main__":
    main()
