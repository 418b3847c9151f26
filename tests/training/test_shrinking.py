"""Pruning, and learning from a mentor."""

from functools import partial
from multiprocessing import active_children

import pytest
import tiny
import torch
from training_runs import f1, flags, press_ctrl_c, weights, write_useless_labels

from rasor._cli.main import run
from rasor._data.labelled import read_examples
from rasor._models.encoders.transformer import imitation_error, passage_rows
from rasor._reading.candidates import Search
from rasor._reading.decision import decide
from rasor._reading.locate import find_model
from rasor._reading.scorer import open_scorer
from rasor._training.distillation.mentor import Mentor
from rasor._training.recipe import load_recipe
from rasor._training.samples.batches import collate
from rasor._training.samples.pool import SamplePool
from rasor._training.setup import set_up


@pytest.fixture(scope="module")
def mentor(tmp_path_factory, bert_encoder):
    folder = tmp_path_factory.mktemp("mentor")
    data = tiny.write_json(folder / "data.json", tiny.squad(40))
    settings = flags(encoder=bert_encoder, epochs=20, batch_size=12, learning_rate=5e-3, negatives=0, span_units=32)
    assert run(["train", "fast-mentor", "--train", str(data), "--out", str(folder / "model"), *settings]) == 0
    return folder / "model"


@pytest.fixture
def distil(train, mentor):
    settings = {"start_from": mentor, "mentor": mentor, "keep_tokens": "[[1, 16]]", "batch_size": 12}
    return partial(train, recipe="fast-distil", learning_rate=2e-3, prune=0.3, negatives=0, **settings)


def sizes(folder):
    return find_model(folder).config.network["encoder"]


def test_a_pruned_student_learns_from_its_mentor_alone(distil, rasor, tiny_data, tmp_path):
    useless = write_useless_labels(tmp_path / "useless.json", 40, seed=2)
    assert distil(tmp_path / "out", data=useless, epochs=12, held_out_questions=0, keep_tokens="[]").status == 0
    assert f1(rasor, tiny_data, tmp_path / "out") > 85
    encoder = sizes(tmp_path / "out")

    def cost(heads, units):
        return 6 * heads * encoder["width"] / encoder["heads"] + 2 * units

    whole = encoder["layers"] * cost(encoder["heads"], encoder["feed_forward"])
    assert 0.7 * whole - cost(1, 0) <= sum(cost(*layer) for layer in encoder["pruned"]) <= 0.7 * whole


def test_an_early_validation_does_not_bring_back_the_larger_model(distil, tmp_path, monkeypatch):
    scores = iter(range(99, 0, -1))
    monkeypatch.setattr(
        "rasor._training.validation.score_predictions", lambda *_: {"exact_match": 0, "f1": next(scores)}
    )
    assert distil(tmp_path / "once", epochs=2, validate_steps=1, weight_average=0.9).status == 0
    encoder = sizes(tmp_path / "once")
    assert encoder["pruned"] != [[encoder["heads"], encoder["feed_forward"]]] * encoder["layers"]
    # The share is of the whole encoder, so a second run cuts no further.
    assert distil(tmp_path / "twice", epochs=1, start_from=tmp_path / "once").status == 0
    assert sizes(tmp_path / "twice") == encoder


@pytest.mark.skipif(torch.cuda.is_available(), reason="only a CPU repeats its arithmetic exactly")
def test_a_run_stopped_while_pruning_resumes_to_the_same_weights_with_workers(distil, tmp_path, monkeypatch):
    assert distil(tmp_path / "whole", epochs=15).status == 0
    with monkeypatch.context() as patch:
        press_ctrl_c(patch, in_step=23)
        assert distil(tmp_path / "broken", epochs=15).status == 130
    other_processes = set(active_children())
    assert "resuming at step 23" in distil(tmp_path / "broken", "--resume", epochs=15, workers=2).err
    assert set(active_children()) <= other_processes
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")


def test_a_new_cut_starts_as_the_nearest_old_one():
    old = set_up(load_recipe("fast", ["start_from=fast", "keep_tokens=[[3, 96], [8, 40]]"])).model.encoder.selectors
    new = set_up(load_recipe("fast", ["start_from=fast", "keep_tokens=[[2, 96], [11, 40]]"])).model.encoder.selectors
    assert torch.equal(new["2"].score.weight, old["3"].score.weight)
    assert torch.equal(new["11"].score.weight, old["8"].score.weight)


def taught(mentor, data, *overrides):
    recipe = load_recipe("fast-mentor", [f"start_from={mentor}", f"mentor={mentor}", "bf16=false", *overrides])
    student = set_up(recipe)
    samples = SamplePool(read_examples(data), student.config, student.splitter).samples
    inputs, labels = collate(samples, student.splitter, recipe.text.max_answer_words, None)
    return student, samples, inputs, *Mentor(recipe.distillation, student, bf16=False).teach(inputs, labels)


def test_a_mentor_s_targets_are_the_answers_that_it_gives(mentor, tiny_data):
    student, samples, inputs, _, targets = taught(mentor, tiny_data, "teacher_weight=0.8")
    pairs = [(sample.example.question, [sample.context]) for sample in samples]
    decisions = decide(open_scorer(find_model(mentor)), pairs, Search(1, 30))
    for row, (sample, decision) in enumerate(zip(samples, decisions, strict=True)):
        [best] = decision.best(allow_no_answer=False)
        start, end = targets.starts[row, 0], targets.ends[row, 0]
        assert (sample.passage.starts[start], sample.passage.ends[end - 1]) == (best.start, best.end)
        assert targets.weights[row, [0, -1]].tolist() == pytest.approx([0.8 * best.probability, 0.2], abs=0.04)
    rows = passage_rows(student.model.eval().encoder(inputs).states, inputs)
    errors = [imitation_error(rows, states, inputs["passage_starts"]) for _, states in sorted(targets.states.items())]
    assert errors[-1] < 1e-6 < 0.01 < errors[0]


def test_noise_swaps_a_token_alike_throughout_its_row(mentor, tiny_data):
    torch.manual_seed(0)
    student, _, inputs, noisy, _ = taught(mentor, tiny_data, "mentor_noise=0.5")
    before, after = inputs["token_ids"], noisy["token_ids"]
    for old, new in zip(before.tolist(), after.tolist(), strict=True):
        assert len(set(zip(old, new, strict=True))) == len(set(old))
    changed = set(before[before != after].tolist())
    assert len(changed) > 5
    assert not changed & student.splitter.tokenizer.get_added_tokens_decoder().keys()


def test_what_cannot_be_a_mentor_or_be_pruned_is_refused(distil, tiny_model, tmp_path):
    assert distil(tmp_path / "out", mentor=tiny_model).refused("give any other model as teacher")
    assert distil(tmp_path / "out", mentor="").refused("mentor_noise needs a mentor")
    assert distil(tmp_path / "out", start_from=tiny_model).refused("set prune=0")
    assert not (tmp_path / "out").exists()
