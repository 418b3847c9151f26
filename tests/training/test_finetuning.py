import json
import re
import shutil

import datasets
import pytest
import tiny

import rasor as library
from rasor._data.examples import Example, Reference
from rasor._data.labelled import read_examples
from rasor._reading.locate import find_model
from rasor._training import validation
from rasor._training.adaptation import adapt
from rasor._training.mix.sources import Part
from rasor._training.recipe import load_recipe
from rasor._training.samples.held_out import read_split, validation_samples


def records(paragraphs):
    """A new task: the question about the manual now asks for the year."""
    examples = read_examples(tiny.squad(paragraphs, seed=3))
    years = {example.context: example.references[0].text for example in examples if "When" in example.question}
    rows = [{"Frage": "Who wrote the manual?", "context": text, "answer": year} for text, year in years.items()]
    return rows + [{"Frage": "Why?", "context": text, "answer": None} for text in years]


def test_the_defaults_learn_a_new_task_and_when_to_abstain(rasor, tiny_model, tmp_path):
    data = tiny.write_json(tmp_path / "a.json", records(150))
    flags = ["--column", "question=Frage", "--model", tiny_model, "--set", "learning_rate=0.02"]
    outcome = rasor("train", "finetune", "--train", data, "--out", tmp_path / "out", *flags)
    before, after = (float(line.split()[-1]) for line in outcome.out.splitlines()[1:3])
    assert (before < 20, after > 80) == (True, True)
    assert "stopped early" in outcome.err
    assert " EM " not in outcome.err and "read whole by the saved models" in outcome.out
    assert "before the model is stored in int8 and calibrated" in outcome.err
    assert find_model(tmp_path / "out").config.precision == "int8"
    reader, text = library.Reader.load(tmp_path / "out"), "The ferry sank in 1994. Tom wrote the manual."
    assert reader.answer("Who wrote the manual?", text, allow_no_answer=True)[0].text == "1994"
    assert reader.answer("Why?", text, allow_no_answer=True) == []


def test_the_loss_that_is_shown_moves_at_every_step(train, tmp_path, monkeypatch):
    monkeypatch.setattr("rasor._progress._SECONDS_BETWEEN_LOG_LINES", 0)
    shown = re.findall(r"recent loss (\S+)", train(tmp_path, epochs=1).err)
    assert len(set(shown)) == len(shown) == 6


@pytest.mark.parametrize(("of_data", "of_model"), [(0o600, 0o700), (0o644, 0o755)])
def test_a_model_is_no_more_readable_than_its_data(rasor, tiny_model, tmp_path, of_data, of_model):
    data = tiny.write_json(tmp_path / "data.json", tiny.squad(3))
    data.chmod(of_data)
    (tmp_path / "out").mkdir()
    (tmp_path / "out").chmod(0o755)
    settings = "--model", tiny_model, "--set", "epochs=0.1"
    assert rasor("train", "finetune", "--train", data, "--out", tmp_path / "out", *settings).status == 0
    assert (tmp_path / "out").stat().st_mode & 0o777 == of_model


def test_one_call_tunes_a_hugging_face_checkpoint_on_a_dataset(tmp_path):
    tiny.write_checkpoint(tmp_path / "checkpoint", "bert", spread=0.05, max_position_embeddings=64)
    rows = [row | {"context": "So it was. " * 15 + row["context"]} for row in records(30) if row["answer"]]
    options = {"columns": {"question": "Frage"}, "settings": {"learning_rate": 5e-3, "epochs": 20, "batch_size": 8}}
    reader = library.finetune(
        datasets.Dataset.from_list(rows), tmp_path / "out", model=tmp_path / "checkpoint", **options
    )
    found = reader.answer_many((row["Frage"], row["context"]) for row in rows)  # each lies past the first window
    assert sum(answer.text == row["answer"] for [answer], row in zip(found, rows, strict=True)) > 20


def test_automatic_keys_follow_the_data_and_give_way_to_the_user():
    text = "word " * 200
    examples = [Example(str(n), "Who?", text, (Reference(text[: 5 * (n % 100 + 1)], 0),), n) for n in range(200)]
    chosen = adapt(load_recipe("finetune"), examples, held_out=100)
    assert chosen.text.max_answer_words == 100
    assert chosen.text.window_tokens == find_model(None).config.window_tokens
    assert all(keep > 100 for _, keep in chosen.transformer.keep_tokens)
    assert adapt(load_recipe("finetune"), examples * 50, held_out=100).batches.epochs < 1 < chosen.batches.epochs
    given = adapt(load_recipe("finetune", ["max_answer_words=7", "abstain=false"]), examples, held_out=100)
    assert (given.text.max_answer_words, given.no_answer.abstain, given.no_answer.negatives) == (7, False, 0)


@pytest.mark.parametrize(("passages", "parts"), [(40, "passages"), (1, "questions")])
def test_part_of_a_single_document_is_held_out(passages, parts):
    rows = [{"question": f"{n}?", "context": f"Ann {n % passages}", "answer": "Ann", "title": "T"} for n in range(40)]
    split = read_split(rows, None, None, load_recipe("finetune"))
    assert (len(split.training), len(split.held_out), parts in split.held_out_as) == (32, 8, True)


def test_validation_reads_an_excerpt_that_holds_the_answer():
    texts = ["x " * before + "Oslo" + " x" * (5000 - before) for before in range(0, 5001, 100)]
    examples = [Example("", "", text, (Reference("Oslo", text.index("O")),), 0) for text in texts]
    [sample] = validation_samples([Part("", [], examples)], 40)
    assert [("Oslo" in example.context, len(example.context)) for example in sample.held_out] == [(True, 2000)] * 40


def test_a_run_that_stopped_early_does_not_go_on_when_resumed(rasor, small_recipe, tiny_data, tmp_path, monkeypatch):
    scores = iter([10, 50, 40, 50])
    monkeypatch.setattr(validation, "score_predictions", lambda *_: {"exact_match": 0, "f1": next(scores)})
    command = ["train", small_recipe, "--train", tiny_data, "--out", tmp_path, "--set", "validate_steps=2"]
    assert "stopped early" in rasor(*command, "--set", "patience=2").err
    assert "resuming at step 8" in rasor(*command, "--set", "patience=2", "--resume").err


def test_a_resumed_run_keeps_what_it_chose_when_its_first_model_changes(rasor, tiny_model, tiny_data, tmp_path):
    first = shutil.copytree(tiny_model, tmp_path / "first")
    command = ["train", "finetune", "--train", tiny_data, "--out", tmp_path / "out", "--model", first]
    assert rasor(*command, "--set", "epochs=1").status == 0
    config = json.loads((first / "config.json").read_text())
    tiny.write_json(first / "config.json", config | {"window_tokens": 200})
    assert "resuming at step" in rasor(*command, "--set", "epochs=1", "--resume").err
    assert find_model(tmp_path / "out").config.window_tokens == config["window_tokens"] != 200
    assert rasor(*command, "--set", "epochs=2", "--resume").refused("started with epochs=1")


def test_data_with_nothing_to_learn_is_refused(rasor, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([{"question": "Who?", "context": "Ann", "answer": "Tom"}]))
    outcome = rasor("train", "finetune", "--train", tmp_path / "a.json", "--out", tmp_path / "out")
    assert outcome.refused("not in its passage")
