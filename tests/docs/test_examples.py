"""Every example in the docs runs, and every link between the pages leads somewhere."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import openpyxl
import pytest
import tiny
import transformers
from doc_examples import PROJECT, blocks_of, run_page
from document_files import MANUAL, column, write_docx, write_pdf, write_text

from rasor import _formats, extract, read_document
from rasor._formats import formats

PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted((PROJECT / "docs").glob("*.md"))]
# The page on frameworks needs a Ray cluster, so it runs in tests/integrations.
PAGES_TO_RUN = [page for page in PAGES if blocks_of(page) and page.name != "integrations.md"]
FLIGHTS = ["fly O\nto O\nNew B-city\nYork I-city\n", "from O\nRome B-city\n", "to O\nOslo B-city\nplease O\n"]


def write_question_writer(path):
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tiny.tokenizer("bpe"), pad_token="<pad>", eos_token="</s>"
    )
    sizes = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(vocab_size=len(tokenizer), pad_token_id=1, decoder_start_token_id=1, **sizes)
    transformers.T5ForConditionalGeneration(config).save_pretrained(path)
    tokenizer.save_pretrained(path)


@pytest.fixture(scope="module")
def readers_files(tmp_path_factory):
    """The files that the pages take a reader to have."""
    folder = tmp_path_factory.mktemp("reader")
    shutil.copytree(PROJECT / "examples", folder / "examples")
    write_text(folder / "notes.txt", MANUAL[1])
    write_text(folder / "questions.txt", "When does the lease end?\nWhat is the rent?\n")
    lease = write_pdf(folder / "lease.pdf", column("The lease ends on 31 March 2030. The rent is 900 euros."))
    (folder / "contracts").mkdir()
    shutil.copy(lease, folder / "contracts")
    write_docx(folder / "contracts" / "acme.docx", "The Acme lease ends in May 2031.")
    for name in ("train-v1.1.json", "dev-v1.1.json", "dev-v2.0.json"):
        tiny.write_json(folder / name, tiny.squad(5))
    book = openpyxl.Workbook()
    book.active.append(["question", "context", "answer"])
    for [paragraph] in (article["paragraphs"] for article in tiny.squad(2)["data"]):
        for asked in paragraph["qas"]:
            book.active.append([asked["question"], paragraph["context"], asked["answers"][0]["text"]])
    book.save(folder / "questions.xlsx")
    for name in ("train.conll", "dev.conll", "test.conll"):
        write_text(folder / name, "\n".join(FLIGHTS * 2))
    tiny.write_checkpoint(folder / "checkpoint", "distilbert")
    write_question_writer(folder / "writer")
    return folder


@pytest.mark.parametrize("page", PAGES_TO_RUN, ids=lambda page: page.name)
def test_a_pages_examples_run(page, readers_files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(readers_files, tmp_path / "home"))
    monkeypatch.setattr("rasor._reading.locate.SECOND_MODEL", readers_files / "checkpoint")
    monkeypatch.setattr("rasor._search.embedder.MODEL", str(readers_files / "checkpoint"))
    run_page(page)


def test_the_fields_in_toml_fill_a_record():
    page = (PROJECT / "docs" / "fields.md").read_text(encoding="utf-8")
    fields = tomllib.loads("".join(re.findall(r"^```toml\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)))
    [record] = extract(fields, PROJECT / "examples" / "invoices" / "harbour-1.pdf")
    assert record["kind"].value == "invoice"
    assert record["items"] and all(row["item"] and row["amount"] for row in record["items"])


def test_the_development_pages_format_is_one_file_and_one_line(tmp_path, monkeypatch):
    [(_, code)] = blocks_of(PROJECT / "docs" / "development.md")
    write_text(tmp_path / "subtitles.py", code)
    monkeypatch.setattr(_formats, "__path__", [*_formats.__path__, str(tmp_path)])
    monkeypatch.setitem(formats._MODULES, ".srt", "subtitles")
    cues = "1\r\n00:00:01,000 --> 00:00:02,000\r\nThe ferry\r\nleaves.\r\n\r\n2\r\n00:00:03,000 --> 00:00:04,000\r\nGo."
    assert read_document(write_text(tmp_path / "film.srt", cues)).text == "The ferry leaves.\n\nGo."


def test_the_manual_has_every_name_that_the_last_release_showed():
    promised = json.loads((PROJECT / "tests" / "releases" / "interface.json").read_text())
    names = {name.rpartition(".")[2] for name in promised["python"]} | {*promised["recipes"], *promised["recipe_keys"]}
    names |= {each["name"] for parameters in promised["python"].values() for each in parameters or () if "name" in each}
    names |= {name for kind in ("flags", "routes") for parts in promised[kind].values() for name in parts}
    text = " ".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert names - {*re.findall(r"\w+", text), *re.findall(r"[\w-]+", text)} == set()


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted((PROJECT / "benchmarks").rglob("*.md"))], ids=lambda page: str(page.relative_to(PROJECT))
)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")):
        target = Path(page.parent, file) if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], file
