"""One threshold, which means the same in every call and command."""

import json
import math

import pytest
import tiny

from rasor import Document, Index, RasorError, Reader, pipeline

QUESTION, TEXT = "From where does the ferry leave?", "The ferry leaves from Oslo. The bus leaves from Lima."
KETTLE = "When is the rent due?", "The kettle is red."


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


@pytest.fixture(params=["answer", "answer_many", "index", "pipeline", "ask", "predict"])
def scores_of(request, reader, rasor, tmp_path):
    """The scores of the answers that one way in gives."""

    def scores(question, text, least):
        match request.param:
            case "answer":
                return [each.score for each in reader.answer(question, text, min_score=least)]
            case "answer_many":
                return [each.score for each in next(reader.answer_many([(question, text)], min_score=least))]
            case "index":
                index = Index.build([Document(text)], tmp_path / "index")
                return [each.score for each in index.ask(question, reader, min_score=least)]
            case "pipeline":
                result = pipeline()(question, text, min_score=least)
                return [result["score"]] if result["answer"] else []
            case "ask":
                found = rasor("ask", question, "--text", text, "--min-score", least, "--json")
                return [each["score"] for each in json.loads(found.out)]
        data = tiny.write_json(tmp_path / "data.json", [{"question": question, "context": text}])
        assert rasor("predict", data, "--out", tmp_path / "out.jsonl", "--min-score", least).status == 0
        row = json.loads((tmp_path / "out.jsonl").read_text())
        return [row["score"]] if row["answer"] else []

    return scores


def test_an_answer_is_withheld_exactly_under_the_threshold(scores_of):
    [score] = scores_of(QUESTION, TEXT, 0)
    assert scores_of(QUESTION, TEXT, score - 1e-5) == [score]
    assert scores_of(QUESTION, TEXT, score + 1e-5) == []


def test_zero_shows_what_the_model_would_withhold(scores_of, reader):
    assert reader.answer(*KETTLE, allow_no_answer=True) == []
    assert len(scores_of(*KETTLE, 0)) == 1


def test_runners_up_must_reach_it_too(reader):
    ranked = reader.answer(QUESTION, TEXT, top_k=5)
    assert reader.answer(QUESTION, TEXT, top_k=5, min_score=ranked[1].score) == ranked[:2]


@pytest.mark.parametrize("value", [-0.1, 50, math.nan, "0.5", True])
def test_a_value_that_is_no_probability_is_refused(reader, value):
    for ask in (reader.answer, pipeline()):
        with pytest.raises(RasorError, match="give a number from 0 to 1"):
            ask(QUESTION, TEXT, min_score=value)


def test_the_commands_refuse_what_cannot_apply(rasor, tiny_data, tmp_path):
    assert rasor("ask", QUESTION, "--text", TEXT, "--min-score", "nan").refused("from 0 to 1")
    assert rasor("predict", tiny_data, "--out", tmp_path / "p.json", "--min-score", "50").refused("from 0 to 1")
    assert rasor("ask", QUESTION, "--text", TEXT, "--min-score", "0.5", "--always-answer").refused("leave one out")
    assert rasor("evaluate", tiny_data, "--predictions", tiny_data, "--min-score", "0.5").refused("applies to a model")


def test_each_row_of_the_table_is_what_that_threshold_gives(rasor, tmp_path):
    labelled = [
        (QUESTION, TEXT, "Oslo"),
        (QUESTION, TEXT, "Lima"),
        (*KETTLE, ""),
        ("What is red?", KETTLE[1], "kettle"),
    ]
    rows = [dict(zip(("question", "context", "answer"), row, strict=True)) for row in labelled]
    data = tiny.write_json(tmp_path / "data.json", rows)
    table = json.loads(rasor("evaluate", data, "--min-score", 0.55, "--json").out)["thresholds"]
    assert [row["min_score"] for row in table] == [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.55, 0.6, 0.7, 0.8, 0.9]
    assert (table[0]["kept"], table[0]["right"], table[0]["f1"]) == (4, 2, 50)
    for row in table[::3]:
        rasor("predict", data, "--out", tmp_path / "p.json", "--min-score", row["min_score"])
        assert sum(map(bool, json.loads((tmp_path / "p.json").read_text()).values())) == row["kept"]
        assert (
            json.loads(rasor("evaluate", data, "--predictions", tmp_path / "p.json", "--json").out)["f1"] == row["f1"]
        )
    assert "0 4 2 50.0% 50.0" in [" ".join(line.split()) for line in rasor("evaluate", data).out.splitlines()]
