"""On a real cluster of two nodes."""

import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from dataclasses import asdict
from datetime import date

import pytest
import ray_cluster
from doc_examples import PROJECT, run_page
from document_files import column, write_pdf, write_text
from tagged import PAIRS

# isort: split

import psutil
import pyarrow.parquet
import ray

from rasor import Document, RasorError, Reader, Tagger, _cores
from rasor._fields.extraction import Extractor
from rasor._fields.fields import read_fields
from rasor._fields.journal import journal_path
from rasor.integrations import _ray_work
from rasor.integrations import ray as stages

FIELDS = 'tenant = "Who is the tenant?"\nrent = { question = "What is the rent?", type = "money" }\n'


@pytest.fixture(scope="module")
def cluster():
    with ray_cluster.two_nodes() as started:
        yield started


@pytest.fixture
def joined(cluster):
    ray.init(cluster.address, log_to_driver=False)
    yield
    ray.shutdown()


def busy_workers():
    return [each for each in psutil.Process().children(recursive=True) if each.name().startswith("ray::MapWorker")]


def test_two_nodes_give_the_local_table_though_a_worker_is_killed(cluster, rasor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(160):
        write_text(tmp_path / "leases" / f"{number:03}.txt", f"Mara Keane is the tenant. The rent is ${number + 1}.")
    write_text(tmp_path / "leases" / "broken.pdf", "no")
    (tmp_path / "leases" / "gone.txt").symlink_to("nowhere")
    arguments = ["extract", write_text(tmp_path / "fields.toml", FIELDS), "leases", "--out"]
    journal = journal_path(tmp_path / "ray.csv")
    command = [sys.executable, "-m", "rasor", *arguments, "ray.csv", "--ray", cluster.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        while run.poll() is None and not (journal.exists() and journal.read_bytes().count(b"\n") > 2):
            time.sleep(0.02)
        workers, finished = busy_workers(), journal.read_bytes().count(b"\n")
        os.kill(workers[0].pid, signal.SIGKILL)
        printed, said = run.communicate(timeout=300)
    assert (run.returncode, printed, len(workers)) == (0, "", 2), said
    assert finished < 120
    assert "object store" not in said
    assert "162 rows" in said.splitlines()[-1]
    assert rasor(*arguments, "local.csv").status == 0
    assert (tmp_path / "ray.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()


def test_a_dead_or_mistyped_address_is_refused(rasor, tmp_path):
    arguments = "extract", write_text(tmp_path / "f.toml", FIELDS), write_text(tmp_path / "a.txt", "x")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        assert rasor(*arguments, "--out", tmp_path / "t.csv", "--ray", address).refused("nothing answers")
    assert rasor(*arguments, "--out", tmp_path / "t.csv", "--ray", "local").refused("HOST:PORT")


def test_stages_in_a_row_give_what_the_library_does_and_a_bad_row_its_error(joined):
    tagger, text = Tagger.train(PAIRS), "We met Ann in Lima."
    given = [("Whom did we meet?", text), ("Whom did we meet?", None), ("", text)]
    dataset = ray.data.from_items([{"n": n, "question": asked, "text": each} for n, (asked, each) in enumerate(given)])
    dataset = stages.tag(stages.answer(dataset, workers=1), tagger, workers=1)
    good, textless, unasked = sorted(dataset.take_all(), key=lambda row: row["n"])
    [answer] = Reader.load().answer(given[0][0], text)
    assert (good["answer_text"], good["answer_start"], good["error"]) == ("Ann", answer.start, None)
    assert good["answer_score"] == pytest.approx(answer.score)
    assert good["entities"] == unasked["entities"] == list(map(asdict, tagger.tag(text)))
    assert (textless["error"].count("holds None"), textless["entities"]) == (1, [])
    assert "question is empty" in unasked["error"]


def test_a_document_that_kills_its_worker_gets_an_error_and_the_examples_teach_the_rest(joined, monkeypatch):
    class Deadly(_ray_work.Opener):
        def _reading(self, column, given, path):
            if given == "deadly":
                os.abort()
            return super()._reading(column, given, path)

    def slip(number):
        return f"Harbour slip\nFee: ${number + 100}.00\nDues: ${number + 700}.50"

    monkeypatch.setattr(stages, "pickle", ray.cloudpickle)
    monkeypatch.setattr(_ray_work, "Opener", Deadly)
    texts, fields = [slip(8), "deadly", slip(0)], {"fee": {"question": "What is the fee?", "type": "money"}}
    examples = [{"source": Document(slip(number)), "fee": number + 700.5} for number in range(5)]
    dataset = ray.data.from_items([{"text": text} for text in texts], override_num_blocks=1)
    dataset = stages.extract(dataset, fields, examples=examples, workers=1)
    assert dataset.context.execution_no_progress_timeout_s == -1
    new, deadly, old = dataset.take_all()
    assert (new["fee"], new["checked"], old["fee"], old["checked"]) == (708.5, None, 700.5, "yes")
    assert (deadly["fee"], "crashes" in deadly["error"]) == (None, True)


def test_the_docs_page_runs(joined, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "contracts").mkdir()
    write_pdf(tmp_path / "contracts" / "acme.pdf", column("The lease ends on 31 March 2030. The rent is $900."))
    write_text(tmp_path / "fields.toml", FIELDS)
    Tagger.train(PAIRS).save("people.crf")
    run_page(PROJECT / "docs" / "integrations.md")
    [row] = pyarrow.parquet.read_table("leases").to_pylist()
    assert (row["rent"], row["ends"], row["rent_place"][:6]) == (900, date(2030, 3, 31), "page 1")


def test_a_worker_keeps_to_its_share_of_the_cores(monkeypatch):
    monkeypatch.setattr(_cores, "_shares", [])
    monkeypatch.setenv("RAYON_NUM_THREADS", "9")
    worker = _ray_work.Worker(pickle.dumps(Reader.load()), 1, None)
    assert worker._work._scorer.first.network._threads == 1


def test_paths_and_bytes_are_read_and_a_column_is_never_replaced(tmp_path):
    path, opener = write_text(tmp_path / "a.html", "<p>The rent is $9.</p>"), _ray_work.Opener(None, None, False)

    def filled(**columns):
        extractor = Extractor(read_fields({"rent": "What is the rent?"}), Reader.load())
        return _ray_work.extracted(opener, pickle.loads(pickle.dumps(extractor)), pyarrow.table(columns))

    by_path = filled(path=[str(path), str(tmp_path / "gone.txt")]).to_pydict()
    assert (by_path["rent"], by_path["error"][0]) == (["$9", None], None)
    assert "gone.txt" in by_path["error"][1]
    assert filled(path=["elsewhere.html"], bytes=[path.read_bytes()])["rent"].to_pylist() == ["$9"]
    with pytest.raises(RasorError, match="already has a column rent"):
        filled(text=["x"], rent=[1])
    with pytest.raises(RasorError, match="no column bytes or text"):
        filled(body=["x"])
