import csv
import itertools
import json

import pytest

from rasor import Reader
from rasor._data.examples import Example
from rasor._evaluation.predictions import predict
from rasor._reading.locate import find_model
from rasor._reading.scorer import open_scorer
from rasor._text import files

TEXT = "Mara wrote the manual. The depot is in Oslo. The ferry sank in 1994."


@pytest.fixture
def run(rasor, tiny_model, tmp_path):
    def call(rows, out, *extra):
        (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return rasor("predict", tmp_path / "in.jsonl", "--out", tmp_path / out, "--model", tiny_model, *extra)

    return call


def test_json_lines_hold_the_readers_answer_for_every_row_in_order(run, tiny_model, tmp_path):
    rows = [{"q": "Where is the depot?", "context": TEXT}, {"q": " ", "context": TEXT}, {"id": "x"}]
    outcome = run([*rows, rows[0]], "p.jsonl", "--column", "question=q")
    written = [json.loads(line) for line in (tmp_path / "p.jsonl").read_text().splitlines()]
    [answer] = Reader.load(tiny_model).answer("Where is the depot?", TEXT)
    found = (answer.text, answer.start, answer.end, pytest.approx(answer.score, abs=1e-5))
    nothing = ("", None, None, None)
    assert [row["id"] for row in written] == ["1", "2", "x", "4"]
    assert [tuple(row.values())[2:] for row in written] == [found, nothing, nothing, found]
    assert "1 questions that cannot be read (first: question x, line 3" in outcome.err


def test_cells_stay_text(run, tmp_path):
    run([{"id": "@a", "question": '=HYPERLINK("x")', "context": "="}], "p.csv")
    with (tmp_path / "p.csv").open(encoding="utf-8-sig", newline="") as stream:
        assert list(csv.reader(stream))[1][:5] == ["'@a", '\'=HYPERLINK("x")', "'=", "0", "1"]


@pytest.mark.parametrize("name", ["p.json", "p.json.gz", "p.jsonl", "p.csv", "p.tsv.gz"])
def test_each_format_replaces_itself_and_is_scored_by_evaluate(run, rasor, tmp_path, name):
    rows = [{"id": -1, "question": "Who?", "context": "Mara", "answer": "Mara"}] * 2
    assert [run(rows, name).status for _ in range(2)] == [0, 0]
    scores = json.loads(rasor("evaluate", tmp_path / "in.jsonl", "--predictions", tmp_path / name, "--json").out)
    assert (scores["f1"], scores["missing"]) == (100, 0)


def test_no_data_is_overwritten(run, tmp_path):
    rows = [{"id": "a", "question": "Who?", "context": "Mara", "answer": "Mara"}]
    (tmp_path / "labels.csv").write_text("id,question,context,answer\n")
    (tmp_path / "one.json").write_text(json.dumps(rows[0]))
    assert run(rows, "in.jsonl").refused("also an input")
    for name in ("labels.csv", "one.json"):
        assert run(rows, name).refused("--force")


def test_a_file_of_rows_has_no_size_limit(run, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2**14)
    assert "wrote 200 answers" in run([{"question": "Who?", "context": TEXT}] * 200, "p.jsonl").err


def test_answers_come_before_the_input_ends(tiny_model):
    taken = itertools.count()
    rows = (Example(str(number), "Who?", TEXT, None, 0) for number in itertools.islice(taken, 2000))
    assert next(predict(open_scorer(find_model(tiny_model)), rows, False)).id == "0"
    assert next(taken) < 300
