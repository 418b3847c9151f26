import json
import os
import sys

import pytest
import tiny
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from training_runs import f1, weights, write_useless_labels

from rasor import Reader
from rasor._training import loop
from rasor._training.settings import OptimizerSettings


def test_a_tiny_set_is_learned_through_the_command_line(rasor, tiny_model, tmp_path):
    assert f1(rasor, tiny.write_json(tmp_path / "unseen.json", tiny.squad(20, seed=1)), tiny_model) > 85
    logs = EventAccumulator(str(tiny_model / "training" / "logs")).Reload()
    assert logs.Scalars("train/loss")[-1].value < logs.Scalars("train/loss")[0].value / 5
    assert logs.Scalars("validation/f1")[-1].value > 85


def test_a_transformer_learns_to_answer_and_to_abstain(train, rasor, bert_encoder, tmp_path):
    rows = tiny.squad(40)
    for article in rows["data"][::2]:
        article["paragraphs"][0]["qas"].append({"question": "Why?", "answers": [], "is_impossible": True})
    data = tiny.write_json(tmp_path / "v2.json", rows)
    settings = {"keep_tokens": "[[1, 12]]", "epochs": 20, "learning_rate": 5e-3, "negatives": 0, "span_units": 32}
    assert (
        train(tmp_path / "out", "--dev", data, recipe="fast", data=data, encoder=bert_encoder, **settings).status == 0
    )
    scores = json.loads(rasor("evaluate", data, "--model", tmp_path / "out", "--allow-no-answer", "--json").out)
    assert scores["answerable_f1"] > 75
    assert scores["unanswerable_f1"] == 100


def test_the_best_checkpoint_is_kept(train, tmp_path, monkeypatch):
    assert train(tmp_path / "short", epochs=1, validate_steps=6).status == 0
    scores = iter([90, 10, 50])
    monkeypatch.setattr(
        "rasor._training.validation.score_predictions", lambda *_: {"exact_match": 0, "f1": next(scores)}
    )
    assert train(tmp_path / "long", epochs=3, validate_steps=6).status == 0
    assert weights(tmp_path / "long") == weights(tmp_path / "short")


def test_a_stage_starts_from_a_model_folder(train, rasor, tiny_model, tiny_data, tmp_path):
    assert train(tmp_path, start_from=tiny_model, epochs=0.2, learning_rate=1e-5).status == 0
    assert f1(rasor, tiny_data, tmp_path) == f1(rasor, tiny_data, tiny_model)


def test_a_student_follows_its_teacher_whose_scores_are_cached(train, tiny_model, bert_encoder, tmp_path, monkeypatch):
    settings = {"data": write_useless_labels(tmp_path / "a.json", 30), "encoder": bert_encoder, "teacher": tiny_model}
    settings |= {"teacher_weight": 0.95, "learning_rate": 3e-3, "held_out_questions": 0}
    assert train(tmp_path / "first", epochs=14, **settings).status == 0
    text = "Mara wrote the manual. The depot is in Oslo. The ferry sank in 1994."
    assert Reader.load(tmp_path / "first").answer("Where is the depot?", text)[0].text == "Oslo"
    monkeypatch.setattr("rasor._training.samples.teacher.open_scorer", None)
    assert train(tmp_path / "second", epochs=0.2, **settings).status == 0


def test_unusable_questions_are_counted_by_reason(train, tmp_path):
    rows = tiny.squad(4)
    context, questions = rows["data"][0]["paragraphs"][0].values()
    for name, answers in {
        "absent": [{"text": "Zagreb", "answer_start": 0}],
        "shifted": [{"text": "depot", "answer_start": 99}],
        "long": [{"text": context, "answer_start": 0}],
        "none": [],
    }.items():
        questions.append({"id": name, "question": "What?", "answers": answers})
    data = tiny.write_json(tmp_path / "a.json", rows)
    report = train(tmp_path / "out", data=data, epochs=0.1, max_answer_words=5, held_out_questions=0).err
    assert "cannot use 3 questions" in report
    assert "not in its passage (first: question absent, data[0].paragraphs[0].qas[3]" in report
    assert "repaired 1 answers" in report
    assert "longer than 5 words (first: question long)" in report
    assert "training on 13 questions" in report


def test_training_leaves_the_caller_s_tiny_floats_and_environment_alone(train, tmp_path, monkeypatch):
    names, seen, step = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"), [], loop.Trainer._step
    monkeypatch.delenv(names[0], raising=False)
    monkeypatch.setenv(names[1], "99")
    monkeypatch.setattr(loop.Trainer, "_step", lambda *given: seen.extend(map(os.getenv, names)) or step(*given))
    assert train(tmp_path, epochs=0.1).status == 0
    assert sys.float_info.min / 2 > 0
    assert (seen, [os.getenv(name) for name in names]) == (["16", "99"], [None, "99"])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"epoch": 1}, "did you mean epochs"),
        ({"batch_size": 0}, "batch_size"),
        ({"epochs": "many"}, "epochs"),
        ({"recipe": "nonesuch"}, "no recipe nonesuch"),
        ({"vectors": "missing.txt"}, "cannot read the word vectors"),
        ({"data": "missing.json"}, "cannot read missing.json"),
    ],
)
def test_a_mistake_gives_one_line_and_leaves_no_folder(train, tmp_path, settings, cause):
    assert train(tmp_path / "out", **settings).refused(cause)
    assert not (tmp_path / "out").exists()


def test_learning_rate_schedules():
    stepped = OptimizerSettings(learning_rate=1)
    assert [loop.learning_rate(stepped, step, 99_999) for step in (0, 9999, 10_000)] == [1, 1, 0.95]
    linear = OptimizerSettings(learning_rate=1, schedule="linear", warmup=0.2)
    assert [loop.learning_rate(linear, step, 10) for step in (0, 1, 2, 6)] == pytest.approx([0.5, 1, 1, 0.5])
