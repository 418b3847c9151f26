"""Store what a user of the installed release may have stored, with its answers and the names that its docs show.

With that release installed, in its clone: PYTHONPATH=tests python tests/releases/freeze.py tests/releases/VERSION
"""

import contextlib
import dataclasses
import json
import pickle
import shutil
import signal
import sys
import tempfile
from pathlib import Path
from unittest import mock

import interface
import msgspec
import stored_page
import tiny
import torch
from document_files import FERRY, MANUAL, column, filler, write_pdf, write_text
from pdf_files import pdf, rows
from tagged import PAIRS

from rasor import Document, Index, Reader, Tagger, extract, pipeline, read_document
from rasor._cli.main import run
from rasor._fields.journal import Journal
from rasor._training.recipe import built_in_recipes, load_recipe
from rasor.crf import CRF, FeatureCRF, Template, transition_feature, word_feature

SETTINGS = "keep_tokens = [[1, 12]]\nspan_units = 8\nbatch_size = 8\nlearning_rate = 0.01\nprecision = 'float32'"
DEPOT = "Where is the depot?", "The ferry sank in 1994. The depot is in Lima. Noor wrote the manual."
WORDS = [["fly", "to", "New", "York"], ["fly", "from", "Rome"], ["to", "Oslo", "please"]]
LABELS = [["O", "O", "B-to", "I-to"], ["O", "O", "B-from"], ["O", "B-to", "O"]]
UNSEEN = ["fly", "to", "San", "Diego"]
PRICE = "What is the price of the lamp?"
PRICES = ("Item", "Colour", "Price"), ("Kettle", "red", "$25"), ("Lamp", "green", "$40"), ("Rug", "grey", "$90")
MEMO = Document("Ivo Marin signed the memo.", id="memo-7", metadata={"year": 2030})
LEASES = {
    "acme.txt": "The tenant is Mara Keane. The rent is $1,850 a month. The lease ends on 31 March 2031. "
    "The flat is furnished. The permitted pets are cats, dogs and fish. The reference is AB-1234.",
    "birch.txt": "The tenant is Omar Diaz. The rent is $900 a month. The lease ends on 03/04/2030.",
}
FIELDS = """\
rent = { question = "What is the rent?", type = "money", decimal = ".", min_score = 0.1 }
tenant = "Who is the tenant?"
ends = { question = "When does the lease end?", type = "date", date_order = "dmy" }
pets = { question = "Which pets are permitted?", many = true }
state = { question = "Is the flat furnished or empty?", choices = ["furnished", "empty"] }
reference = { question = "What is the reference?", pattern = '[A-Z]{2}-\\d+' }
"""


def model_and_run():
    tiny.write_json(Path("questions.json"), tiny.squad(20))
    Path("first.toml").write_text(f"extends = 'fast'\nencoder = 'encoder'\nepochs = 20\nlayout = true\n{SETTINGS}\n")
    Path("second.toml").write_text(f"extends = 'fast'\nstart_from = 'model'\nepochs = 2\n{SETTINGS}\n")
    assert run(["train", "first.toml", "--train", "questions.json", "--out", "reader"]) == 0
    articles = [{"paragraphs": [each["paragraphs"][0] for each in tiny.squad(20, seed)["data"]]} for seed in range(6)]
    for number, article in enumerate(articles):
        for question in (asked for paragraph in article["paragraphs"] for asked in paragraph["qas"]):
            question["id"] += f"-{number}"
    tiny.write_json(Path("long.json"), {"data": articles})
    assert run(["train", "skimmer", "--train", "long.json", "--model", "reader", "--out", "model"]) == 0

    steps, step = iter(range(100)), torch.optim.AdamW.step

    def step_then_stop(optimizer):
        step(optimizer)
        if next(steps) == 6:
            signal.raise_signal(signal.SIGINT)

    with mock.patch.object(torch.optim.AdamW, "step", step_then_stop), contextlib.suppress(KeyboardInterrupt):
        run(["train", "second.toml", "--train", "questions.json", "--out", "run"])
    assert not Path("run/config.json").exists()
    for folder in ("reader", "model/training", "run/training/logs"):
        shutil.rmtree(folder)
    for file in ("first.toml", "long.json"):
        Path(file).unlink()
    return {"asked": DEPOT, "answers": list(map(dataclasses.asdict, Reader.load("model").answer(*DEPOT, top_k=2)))}


def index():
    write_text(Path("documents/ferry.txt"), f"{filler(2)}{FERRY[1]}\r\n")
    write_pdf(Path("documents/manual.pdf"), column("The kettle is red."), column(MANUAL[1]))
    write_text(Path("documents/depot.html"), "<h1>Depots</h1><p>The depot is in Rotterdam.</p>")
    (Path("documents") / "prices.pdf").write_bytes(pdf(rows(*PRICES)))
    write_text(Path("documents/notes.jsonl"), '"The sky is grey."\n{"text": "The library opened in 1921."}\n')
    built = Index.build(["documents", MEMO], "index")
    questions = FERRY[0], MANUAL[0], DEPOT[0], "When did the library open?", PRICE, "Who signed the memo?"
    return {question: dataclasses.asdict(built.ask(question)[0]) for question in questions}


def taggers():
    as_dicts = [[{"word": word, "title": word.istitle()} for word in words] for words in [*WORDS, UNSEEN]]
    functions = [word_feature("to", "O"), transition_feature("B-to", "I-to")]
    fitted = {
        "default": (CRF(features="default", c2=0.01).fit(WORDS, LABELS), UNSEEN),
        "dicts": (CRF(c1=0.01, c2=0.01).fit(as_dicts[:-1], LABELS), as_dicts[-1]),
        "template": (CRF(features=Template("U0:%x[-1,0]\nB1:%x[0,0]\nB"), c2=0.01).fit(WORDS, LABELS), UNSEEN),
        "functions": (FeatureCRF(functions, ["O", "B-to", "I-to", "B-from"]).fit(WORDS, LABELS), UNSEEN),
    }
    for name, (crf, _) in fitted.items():
        Path(f"{name}.pickle").write_bytes(pickle.dumps(crf))
        if isinstance(crf, CRF):
            crf.save(f"{name}.crf")
    return {
        name: {"tokens": x, "labels": crf.predict_single(x), "marginals": crf.predict_marginals_single(x)}
        for name, (crf, x) in fitted.items()
    }


def raw_text_taggers():
    trained = {
        "features": Tagger.train(PAIRS),
        "encoder": Tagger.train(PAIRS, "encoder", epochs=40, learning_rate=0.01),
    }
    for name, tagger in trained.items():
        tagger.save(f"{name}.tagger")
        store(f"{name}-tagger", tagger)
    text = PAIRS[0][0]
    return {name: {"text": text, "entities": list(map(vars_of, each.tag(text)))} for name, each in trained.items()}


def tables():
    for name, text in LEASES.items():
        write_text(Path("leases", name), text)
    Path("fields.toml").write_text(FIELDS)
    for ending in ("csv", "xlsx", "jsonl", "parquet"):
        assert run(["extract", "fields.toml", "leases", "--out", f"leases.{ending}"]) == 0
    # Ctrl-C while the second row is being stored.
    adding, calls = Journal.add, iter(range(100))

    def add_or_stop(*arguments):
        if next(calls):
            raise KeyboardInterrupt
        adding(*arguments)

    with mock.patch.object(Journal, "add", add_or_stop), contextlib.suppress(KeyboardInterrupt):
        run(["extract", "fields.toml", "leases", "--out", "stopped.jsonl"])
    assert Path(".stopped.jsonl.unfinished").exists()


def page_work():
    with stored_page.opened() as page:
        page.get_by_label("Drop files").check()
        page.get_by_label("Open saved columns").set_input_files("fields.toml")
        page.locator("input[type=file][multiple]").first.set_input_files(sorted(Path("leases").iterdir()))
        page.get_by_text("Added").wait_for()
        page.get_by_role("button", name="Fill the table").click()
        page.get_by_text("The table is filled.").wait_for()
        for row, verdict in enumerate(["It is right", "It is not in this document"]):
            page.locator("#table tbody tr").nth(row).locator("td").first.get_by_role("button").click()
            page.get_by_role("button", name=verdict).click()
        for button, name in (("Download 2 corrections", "corrections.json"), ("Save the columns", "page-fields.toml")):
            with page.expect_download() as coming:
                page.get_by_role("button", name=button).click()
            coming.value.save_as(name)
        Path("browser.json").write_text(json.dumps(page.evaluate(stored_page.DUMP)) + "\n")


def vars_of(result):
    return dataclasses.asdict(result) if dataclasses.is_dataclass(result) else result._asdict()


def store(name, value):
    Path(f"{name}.pickle").write_bytes(pickle.dumps(value))


def pickles():
    reader, manual = Reader.load(threads=1), read_document("documents/manual.pdf")
    store("reader", reader)
    store("answered", (manual, *reader.answer(MANUAL[0], manual)))
    store("table", read_document("documents/prices.pdf"))
    store("pipeline", pipeline("question-answering", top_k=2))
    store("record", next(iter(extract("fields.toml", ["leases/acme.txt"]))))
    store("hit", Index.open("index").search("memo")[0])


def freeze(out):
    promised = interface.shown_in([Path("README.md"), *Path("docs").rglob("*.md")])
    promised |= {"recipes": built_in_recipes(), "recipe_keys": msgspec.to_builtins(load_recipe("paper").flat())}
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        sizes = {"num_hidden_layers": 2, "hidden_size": 16, "intermediate_size": 16}
        tiny.write_checkpoint(Path("encoder"), "bert", spread=0.05, head=False, **sizes)
        tables()
        page_work()
        results = {"index": index(), "model": model_and_run(), "taggers": taggers(), "entities": raw_text_taggers()}
        pickles()
        shutil.rmtree("encoder")
        Path("results.json").write_text(json.dumps(results, indent=1) + "\n")
        shutil.copytree(".", out, ignore=shutil.ignore_patterns("*lock"))
    (out.parent / "interface.json").write_text(json.dumps(promised, indent=1) + "\n")


if __name__ == "__main__":
    freeze(Path(sys.argv[1]).resolve())
