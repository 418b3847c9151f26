"""What each release stored still opens, and what the last one's docs show is still there. See `freeze.py`."""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import interface
import openpyxl
import pytest
import safetensors
import stored_page
from document_files import FERRY, MANUAL
from saved_tables import save_rows, table_rows

from rasor import Document, Hit, Index, RasorWarning, Reader, Record, Tagger, extract
from rasor._data.labelled import load
from rasor._training.recipe import built_in_recipes, load_recipe
from rasor.crf import CRF

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/results.json"))
PROMISED = json.loads((HERE / "interface.json").read_text())
BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL")
LEASE_LABELS = {
    ("What is the rent?", "$1,850"),
    ("Who is the tenant?", "Mara Keane"),
    ("When does the lease end?", "31 March 2031"),
    ("Which pets are permitted?", "cats"),
    ("Which pets are permitted?", "dogs"),
    ("Which pets are permitted?", "fish"),
    ("Is the flat furnished or empty?", "furnished"),
    ("What is the reference?", "AB-1234"),
    ("What is the rent?", "$900"),
    ("Who is the tenant?", "Omar Diaz"),
    ("When does the lease end?", "03/04/2030"),
}

since_the_second = pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.name, indirect=True)


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path, monkeypatch):
    """What the release answered. A copy of its files is the working folder."""
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "stored"))
    return json.loads(Path("results.json").read_text())


def unpickled(name):
    return pickle.loads(Path(f"{name}.pickle").read_bytes())


def labels_in(path):
    data = load(Path(path), None)
    assert not data.unusable
    return {(example.question, answer.text) for example in data.examples for answer in example.references}


def assert_same(answer, stored, but=()):
    for name in stored.keys() - but:
        expected = pytest.approx(stored[name], abs=1e-4) if isinstance(stored[name], float) else stored[name]
        assert json.loads(json.dumps(getattr(answer, name))) == expected, name


def test_a_model_folder(release):
    stored = release["model"]
    for answer, expected in zip(Reader.load("model").answer(*stored["asked"], top_k=2), stored["answers"], strict=True):
        assert_same(answer, expected)


def test_a_half_finished_run_goes_on_from_its_step(release, rasor):
    def record():
        with safetensors.safe_open("run/training/checkpoint.safetensors", "numpy") as checkpoint:
            return json.loads(checkpoint.metadata()["record"])

    stopped_at = record()["step"]
    outcome = rasor("train", "second.toml", "--train", "questions.json", "--out", "run", "--resume")
    assert outcome.status == 0
    assert f"resuming at step {stopped_at}" in outcome.err
    assert record()["step"] > stopped_at > 0
    assert Reader.load("run").answer(*release["model"]["asked"])


def test_an_index(release):
    index = Index.open("index")
    for question, expected in release["index"].items():
        assert_same(index.ask(question)[0], expected, but=["score"])  # the default model's weights may change


def test_an_index_can_be_rebuilt(release):
    index = Index.build("documents", "index", force=not all(each["source"] for each in release["index"].values()))
    for question, expected in release["index"].items():
        if expected["source"]:  # the others were given as Documents
            assert index.ask(question)[0].text == expected["text"]


def test_a_pickled_reader(release):
    assert unpickled("reader").answer(*FERRY)[0].text == "Oslo"


def test_a_pickled_document_and_answer(release):
    document, answer = unpickled("answered")
    assert type(document) is Document
    [again] = Reader.load().answer(MANUAL[0], document)
    assert (again.text, again.start, again.page, again.source) == (answer.text, answer.start, 2, answer.source)
    assert pickle.loads(pickle.dumps((document, answer))) == (document, answer)


@pytest.mark.parametrize(
    "file",
    [
        "default.crf",
        "dicts.crf",
        "template.crf",
        "default.pickle",
        "dicts.pickle",
        "template.pickle",
        "functions.pickle",
    ],
)
def test_a_crf(release, file):
    path = Path(file)
    crf = CRF.load(path) if path.suffix == ".crf" else pickle.loads(path.read_bytes())
    stored = release["taggers"][path.stem]
    assert crf.predict_single(stored["tokens"]) == stored["labels"]
    assert crf.predict_marginals_single(stored["tokens"]) == [pytest.approx(row) for row in stored["marginals"]]


@since_the_second
@pytest.mark.parametrize("kind", ["features", "encoder"])
def test_a_tagger(release, kind):
    stored = release["entities"][kind]
    assert stored["entities"]
    for tagger in Tagger.load(f"{kind}.tagger"), unpickled(f"{kind}-tagger"):
        for entity, expected in zip(tagger.tag(stored["text"]), stored["entities"], strict=True):
            assert_same(entity, expected)


@since_the_second
def test_pickled_results_and_a_pickled_table(release):
    record, hit, table = map(unpickled, ("record", "hit", "table"))
    assert (type(record), record["rent"].value, record["ends"].value) == (Record, 1850, date(2031, 3, 31))
    assert (type(hit), hit.id, hit.metadata) == (Hit, "memo-7", {"year": 2030})
    [price] = [block for block in table.blocks if table.text[block.start : block.end] == "$40"]
    assert (price.row_headings, price.column_headings) == (("Lamp",), ("Price",))
    assert Reader.load().answer("What is the price of the lamp?", table)[0].text == "$40"


@since_the_second
def test_a_pickled_pipeline_opens_before_rasor_is_imported(release):
    program = f"import pickle; print([each['answer'] for each in pickle.load(open('pipeline.pickle', 'rb')){FERRY}])"
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert re.fullmatch(r"\['Oslo', '.+'\]\n", printed)


@since_the_second
@pytest.mark.parametrize("file", ["fields.toml", "page-fields.toml"])
def test_a_fields_file(release, file):
    acme, birch = extract(file, ["leases"])
    assert (acme["rent"].value, acme["state"].value, acme["reference"].value) == (1850, "furnished", "AB-1234")
    assert (birch["tenant"].text, birch["ends"].value) == ("Omar Diaz", date(2030, 4, 3))
    assert isinstance(acme["pets"], list)


@since_the_second
@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl", "parquet"])
def test_an_extracted_table_is_labelled_data(release, ending):
    with pytest.warns(RasorWarning, match="every row counts"):
        assert labels_in(f"leases.{ending}") == LEASE_LABELS


@since_the_second
def test_a_table_with_no_marks_teaches_once_it_has_them(release, rasor):
    command = "extract", "fields.toml", "leases", "--out", "leases.csv", "--examples", "leases.csv"
    assert rasor(*command).refused("add a column named checked")
    acme, birch = table_rows("leases.csv")
    save_rows("leases.csv", [acme | {"checked": "x"}, birch | {"checked": "", "rent": "901"}])
    assert rasor(*command).status == 0
    assert [(row["checked"], row["rent"]) for row in table_rows("leases.csv")] == [("x", "1850"), ("", "901")]


@since_the_second
def test_a_half_finished_extraction_is_finished(release, rasor):
    assert rasor("extract", "fields.toml", "leases", "--out", "stopped.jsonl").status == 0
    assert [json.loads(line)["rent"] for line in Path("stopped.jsonl").read_text().splitlines()] == [1850, 900]
    assert not list(Path().glob(".stopped*unfinished*"))


@since_the_second
def test_downloaded_corrections(release):
    examples = load(Path("corrections.json"), None).examples
    assert [[answer.text for answer in example.references] for example in examples] == [["$1,850"], []]


@since_the_second
@pytest.mark.skipif(not stored_page.CHROMIUM and not os.environ.get("RASOR_REQUIRE_BROWSER"), reason="needs Chromium")
def test_the_work_that_the_page_kept_in_the_browser(release):
    with stored_page.opened(Path("browser.json").read_text()) as page:
        for button, name in (("Download XLSX", "again.xlsx"), ("Download 2 corrections", "again.json")):
            with page.expect_download() as coming:
                page.get_by_role("button", name=button).click()
            coming.value.save_as(name)
    header, *rows = openpyxl.load_workbook("again.xlsx").active.values
    cells = [[row[header.index(name)] for name in ("source", "rent", "tenant")] for row in rows]
    assert cells == [["acme.txt", 1850, "Mara Keane"], ["birch.txt", None, "Omar Diaz"]]
    assert labels_in("again.json") == labels_in("corrections.json")


def test_every_call_still_works():
    today = interface.python_names()
    assert PROMISED["python"].keys() <= today.keys()
    for name, parameters in PROMISED["python"].items():
        if parameters is None:
            continue
        by_position = [each for each in parameters if each["kind"] in BY_POSITION]
        assert len(today[name]) >= len(by_position), name
        assert all(then.items() <= now.items() for then, now in zip(by_position, today[name], strict=False)), name
        later = today[name][len(by_position) :]
        assert all(each["default"] or "VAR" in each["kind"] for each in later if each not in parameters), name
        if not any(each["kind"] == "VAR_KEYWORD" for each in later):
            assert all(each in later for each in parameters if each["kind"] == "KEYWORD_ONLY"), name


@pytest.mark.parametrize("kind", ["flags", "routes"])
def test_every_flag_and_route_is_still_there(kind):
    today = getattr(interface, kind)()
    for name, parts in PROMISED[kind].items():
        assert set(parts) <= set(today[name]), name


def test_every_recipe_and_key_is_still_there(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert set(PROMISED["recipes"]) <= set(built_in_recipes())
    keys = {key: value for key, value in PROMISED["recipe_keys"].items() if value is not None}
    Path("flat.toml").write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items()))
    flags = [f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in keys.items()]
    assert load_recipe("flat.toml") == load_recipe("span-softmax", flags) != load_recipe("span-softmax")
    assert load_recipe("paper", ["keep_merit=0.1"]) != load_recipe("paper")  # the one key whose default is no value
