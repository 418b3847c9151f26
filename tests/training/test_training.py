import json
import os
import shutil
import signal
import subprocess
import sys
import time

import filelock
import pytest
import tiny
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from rasor import Reader
from rasor._training import loop, run
from rasor._training.recipe import Recipe
from rasor._training.samples import feed


@pytest.fixture
def train(rasor, small_recipe, tiny_data):
    def call(out, *extra, recipe=small_recipe, data=tiny_data, **settings):
        overrides = [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]
        return rasor("train", recipe, "--train", data, "--out", out, *overrides, *extra)

    return call


def f1(rasor, data, model):
    return json.loads(rasor("evaluate", data, "--model", model, "--json").out)["f1"]


def weights(folder):
    return (folder / "model.onnx").read_bytes()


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


def test_a_run_stopped_by_ctrl_c_resumes_to_the_same_weights(train, tiny_model, tmp_path, monkeypatch):
    calls, collate = iter(range(999)), feed.collate

    def interrupting(*arguments):
        if next(calls) == 16:
            signal.raise_signal(signal.SIGINT)
        return collate(*arguments)

    monkeypatch.setattr(feed, "collate", interrupting)
    stopped = train(tmp_path)
    assert (stopped.status, "stopped at step 17" in stopped.err) == (130, True)
    assert "resuming at step 17" in train(tmp_path, "--resume").err
    assert weights(tmp_path) == weights(tiny_model)


def test_a_killed_run_resumes_to_the_same_weights(train, small_recipe, tiny_data, tiny_model, tmp_path):
    command = ["train", small_recipe, "--train", tiny_data, "--out", tmp_path, "--set", "checkpoint_seconds=0"]
    with subprocess.Popen([sys.executable, "-m", "rasor", *command], env=os.environ) as process:
        while process.poll() is None and not (tmp_path / "training" / "checkpoint.safetensors").exists():
            time.sleep(0.01)
        process.kill()
    assert "resuming at step" in train(tmp_path, "--resume").err
    assert weights(tmp_path) == weights(tiny_model)


def test_the_best_checkpoint_is_kept(train, tmp_path, monkeypatch):
    assert train(tmp_path / "short", epochs=1, validate_steps=6).status == 0
    scores = iter([90, 10, 50])
    monkeypatch.setattr(run, "score_predictions", lambda *_: {"exact_match": 0, "f1": next(scores)})
    assert train(tmp_path / "long", epochs=3, validate_steps=6).status == 0
    assert weights(tmp_path / "long") == weights(tmp_path / "short")


def test_a_stage_starts_from_a_model_folder(train, rasor, tiny_model, tiny_data, tmp_path):
    assert train(tmp_path, start_from=tiny_model, epochs=0.2, learning_rate=1e-5).status == 0
    assert f1(rasor, tiny_data, tmp_path) == f1(rasor, tiny_data, tiny_model)


def test_a_student_follows_its_teacher_whose_scores_are_cached(train, tiny_model, bert_encoder, tmp_path, monkeypatch):
    rows = tiny.squad(30)
    for article in rows["data"]:  # useless labels: only the teacher knows the answers
        for row in article["paragraphs"][0]["qas"]:
            row["answers"] = [{"text": ".", "answer_start": len(article["paragraphs"][0]["context"]) - 1}]
    settings = {"data": tiny.write_json(tmp_path / "a.json", rows), "encoder": bert_encoder, "teacher": tiny_model}
    settings |= {"teacher_weight": 0.95, "learning_rate": 3e-3, "held_out_questions": 0}
    assert train(tmp_path / "first", epochs=14, **settings).status == 0
    text = "Mara wrote the manual. The depot is in Oslo. The ferry sank in 1994."
    assert Reader.load(tmp_path / "first").answer("Where is the depot?", text)[0].text == "Oslo"
    monkeypatch.setattr("rasor._training.distillation.teacher.open_scorer", None)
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


def test_nothing_in_the_out_folder_is_overwritten(train, tiny_model, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert train(tmp_path).refused("holds something else")
    assert train(tmp_path, "--resume").refused("holds something else")
    assert train(tmp_path / "notes.txt").refused("holds something else")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("notes.txt", "mine")]
    assert train(tiny_model).refused("add --resume")
    assert train(tiny_model, "--resume", seed=5).refused("started with seed=0")
    assert train(tiny_model, "--resume", data=tiny.write_json(tmp_path / "b.json", tiny.squad(9))).refused("other data")


def test_a_run_of_an_earlier_release_resumes_with_its_own_settings(train, tiny_model, tmp_path):
    out = shutil.copytree(tiny_model, tmp_path / "out")
    record = json.loads((out / "training" / "run.json").read_text())
    del record["recipe"]["prune"]
    (out / "training" / "run.json").write_text(json.dumps(record))
    resumed = train(out, "--resume", lstm_units=3)
    assert (resumed.status, "keeps lstm_units=12\n" in resumed.err) == (0, True)
    assert weights(out) == weights(tiny_model)


def test_training_leaves_the_caller_s_tiny_floats_alone(train, tmp_path):
    assert train(tmp_path, epochs=0.1).status == 0
    assert sys.float_info.min / 2 > 0


def test_two_runs_cannot_share_a_folder(train, tiny_model):
    with filelock.FileLock(tiny_model / "training" / "lock"):
        assert train(tiny_model, "--resume").refused("another process")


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
    assert [loop.learning_rate(Recipe(learning_rate=1), step, 99_999) for step in (0, 9999, 10_000)] == [1, 1, 0.95]
    linear = Recipe(learning_rate=1, schedule="linear", warmup=0.2)
    assert [loop.learning_rate(linear, step, 10) for step in (0, 1, 2, 6)] == pytest.approx([0.5, 1, 1, 0.5])
