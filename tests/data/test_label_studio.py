"""The flat exports, laid out as Label Studio's converter writes them."""

import csv
import json

import pytest

from rasor._data.labelled import Flaw, QuestionStream, load

TEXT = "Ada moved to Turin in 1994."


def annotation(task, question, number, *answers, tag="answer"):
    spans = [{"start": TEXT.index(it), "end": TEXT.index(it) + len(it), "text": it, "labels": ["A"]} for it in answers]
    about = {"annotator": number and 1, "annotation_id": number, "created_at": None, "lead_time": number and 2.5}
    return {"question": question, "text": TEXT, "id": task} | ({tag: spans} if spans else {}) | about


def export(path, records):
    if path.suffix == ".json":
        path.write_text(json.dumps(records))
        return path
    with path.open("w", newline="") as stream:
        table = csv.DictWriter(stream, sorted({key for row in records for key in row}), quoting=csv.QUOTE_NONNUMERIC)
        table.writeheader()
        for row in records:
            table.writerow({key: json.dumps(it) if isinstance(it, list) else it for key, it in row.items()})
    return path


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
@pytest.mark.parametrize(("tag", "columns"), [("answer", None), ("label", None), ("label", ["answer=label"])])
def test_each_task_is_one_question_and_only_a_finished_one_has_no_answer(tmp_path, name, tag, columns):
    records = [
        annotation(1, "Why?", 10),
        annotation(2, "Where?", 11),
        annotation(2, "Where?", 12, "Turin", tag=tag),
        annotation(3, "Who?", None),
        annotation(2, "Where?", 13, "to Turin", tag=tag),
        annotation(2, "When?", 14, "1994", tag=tag),  # from another project
    ]
    data = load(path := export(tmp_path / name, records), columns)
    answers = {row.id: row.references and [answer.text for answer in row.spans] for row in data.examples}
    assert answers == {"1": (), "2": ["Turin", "to Turin"], "3": None, "2#2": ["1994"]}
    assert [(row.id, row.flaw) for row in data.unusable] == [("3", Flaw.UNLABELLED)]
    stream = QuestionStream(path, columns)
    assert ([row.id for row in stream], stream.count_ahead()) == (list(answers), 4)


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_answers_typed_under_an_unknown_name_do_not_become_no_answer(tmp_path, name):
    path = export(tmp_path / name, [annotation(1, "Who?", 10) | {"reply": "Ada"}, annotation(2, "Why?", 11)])
    assert [row.references for row in load(path).examples] == [None, None]
    assert [len(row.references) for row in load(path, ["answer=reply"]).examples] == [1, 0]


def test_the_headings_may_be_retyped():
    records = [annotation(1, "Where?", 10, "Turin"), annotation(2, "Who?", None), annotation(3, "Why?", 11)]
    retyped = [{key.replace("_", " ").title(): value for key, value in row.items()} for row in records]
    assert load(retyped).examples == load(records).examples
