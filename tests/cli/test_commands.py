import io
import json
import tomllib
from pathlib import Path

import pytest
import tiny

import rasor as package
from rasor._cli import wildcards

QUESTION = "Where is the depot?"
TEXT = "Mara wrote the manual.\r\nThe depot is in Oslo.\r\nThe ferry sank in 1994."


@pytest.fixture
def ask(rasor, tiny_model):
    return lambda *arguments: rasor("ask", *arguments, "--model", tiny_model)


def test_ask_shows_the_answer_in_its_sentence(ask):
    heading, sentence = ask(QUESTION, "--text", TEXT).out.splitlines()
    assert heading.startswith("Oslo  (score ")
    assert sentence == "  The depot is in [Oslo]."


def test_ask_reads_a_file_and_standard_input_alike(ask, tmp_path, monkeypatch):
    saved = TEXT.encode("utf-8-sig")
    (tmp_path / "a.txt").write_bytes(saved)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(saved)))
    [from_file], [from_stdin] = (
        json.loads(ask(QUESTION, *where, "--json").out) for where in ([tmp_path / "a.txt"], [])
    )
    expected = {
        "text": "Oslo",
        "start": 40,
        "end": 44,
        "sentence": "The depot is in Oslo.",
        "document": 0,
        "page": None,
    }
    assert from_stdin.items() >= (expected | {"score": from_file["score"], "source": None, "line": None}).items()
    assert from_file == from_stdin | {"source": str(tmp_path / "a.txt"), "line": 2}


def test_a_text_cannot_steer_the_terminal(ask):
    shown = ask(QUESTION, "--text", "[red]The \x1b]0;x\x07depot is in Oslo.").out
    assert "red]" in shown
    assert not {"\x1b", "\x07"} & set(shown)


def test_blank_text_has_no_answer(ask):
    assert ask(QUESTION, "--text", " ", "--json") == (0, "[]\n", "")


def test_mistakes_give_one_line(ask, rasor, tmp_path, tiny_data):
    assert ask(" ", "--text", TEXT).refused("question is empty")
    assert ask(QUESTION, tmp_path / "missing.txt").refused("missing.txt")
    assert ask(QUESTION, "--text", TEXT, "--top-k", "0").refused("--top-k")
    assert rasor("predict", tiny_data).refused("--out")
    assert rasor("evaluate", tiny_data, "--predictions", tiny_data).refused("not a predictions file")
    unlabelled = tiny.write_json(
        tmp_path / "a.json", {"data": [{"paragraphs": [{"context": "", "qas": [{"question": ""}]}]}]}
    )
    assert rasor("evaluate", unlabelled).refused('question 1 has no "answers"')


def test_predict_writes_what_evaluate_scores(rasor, tiny_model, tiny_data, tmp_path):
    for _ in range(2):
        assert rasor("predict", tiny_data, "--out", tmp_path / "p.json", "--model", tiny_model).status == 0
    assert len(json.loads((tmp_path / "p.json").read_text())) == 60
    from_file = rasor("evaluate", tiny_data, "--predictions", tmp_path / "p.json", "--json")
    from_model = json.loads(rasor("evaluate", tiny_data, "--model", tiny_model, "--json").out)
    assert from_model.pop("thresholds")[0]["f1"] == pytest.approx(from_model["f1"])
    assert (json.loads(from_file.out), from_file.err) == (from_model, "")


def test_predict_does_not_overwrite_data(rasor, tiny_model, tmp_path):
    data = tiny.write_json(tmp_path / "a.json", tiny.squad(1))
    assert rasor("predict", data, "--out", data, "--model", tiny_model).refused("also an input")
    assert json.loads(data.read_text()) == tiny.squad(1)


def test_evaluate_warns_of_missing_predictions(rasor, tiny_data, tmp_path):
    outcome = rasor("evaluate", tiny_data, "--predictions", tiny.write_json(tmp_path / "p.json", {"other": "x"}))
    assert outcome.out == "EM 0.000  F1 0.000  (60 questions)\n"
    assert "60 questions have no prediction" in outcome.err


def test_the_version_is_the_packages(rasor):
    version = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]["version"]
    assert package.__version__ == version
    assert rasor("--version") == (0, f"rasor {version}\n", "")


def test_limit_scores_the_same_sample_whatever_the_order(rasor, tmp_path):
    rows = [{"id": number, "question": QUESTION, "context": TEXT, "answer": "Oslo"} for number in range(200)]
    answers = tiny.write_json(tmp_path / "p.json", {number: "Oslo" * (number < 100) for number in range(200)})

    def scores(rows, limit):
        data = tiny.write_json(tmp_path / "data.json", rows)
        outcome = rasor("evaluate", data, "--predictions", answers, "--limit", limit, "--json")
        assert not outcome.err
        return json.loads(outcome.out)

    sampled = scores(rows, 40)
    assert sampled == scores(rows[::-1], 40)
    assert (sampled["questions"], sampled["missing"], sampled["extra"]) == (40, 0, 0)
    assert 25 < sampled["exact_match"] < 75  # the first 40 would score 100
    assert scores(rows, 999).items() >= {"questions": 200, "exact_match": 50}.items()


def test_evaluate_leaves_out_unlabelled_questions_with_a_warning(rasor, tmp_path):
    asked = {"question": QUESTION, "context": TEXT}
    data = tiny.write_json(tmp_path / "a.json", [asked | {"answer": "Oslo"}, asked])
    outcome = rasor("evaluate", data, "--predictions", tiny.write_json(tmp_path / "p.json", {"1": "Oslo", "2": "x"}))
    assert outcome.out.startswith("EM 100.000") and outcome.err.count("warning") == outcome.err.count("no label") == 1


def test_on_windows_paths_are_expanded_and_questions_are_not(rasor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("[a] one.txt", "[a] two.txt", "Wheres", "other.md"):
        Path(name).write_text(TEXT)
    Path("asked").write_text(QUESTION)
    assert rasor("index", "*.txt", "--out", "index").refused("*.txt")
    monkeypatch.setattr(wildcards, "_SHELL_EXPANDS", False)
    assert "of 2 files" in rasor("index", "*.txt", "--out", "index").out
    for arguments in (["Where?", "[a]*.txt"], ["Where*?", "[a] ???.txt"], ["*.txt", "--questions", "asked"]):
        shown = rasor("ask", *arguments, "--per-file").out
        assert "one.txt" in shown and "two.txt" in shown and "other.md" not in shown
    assert rasor("ask", QUESTION, "*.pdf").refused("*.pdf")


def test_predict_clears_what_a_killed_run_left(rasor, tiny_data, tmp_path):
    (tmp_path / ".p.json.4567cdef.partial").mkdir()
    (tmp_path / ".p.json.4567cdef.partial" / "p.json").write_text("{")
    assert rasor("predict", tiny_data, "--out", tmp_path / "p.json").status == 0
    assert [path.name for path in tmp_path.iterdir()] == ["p.json"]
