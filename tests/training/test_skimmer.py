"""Giving a trained model a skimmer."""

import random
import re

import numpy as np
import pytest
import tiny
import torch

from rasor import Reader
from rasor._cli.main import run
from rasor._models.skimmer import SkimmerModel
from rasor._models.span_model import to_tensors
from rasor._reading.locate import find_model
from rasor._reading.skimming import SCORES, skimmer_inputs
from rasor._runtime.session import OnnxNetwork


def long_articles(path):
    """One sentence of each says where the depot is."""
    chance, rows = random.Random(0), []
    for number in range(40):
        sentences = [f"{chance.choice(tiny.NAMES)} wrote the manual in {chance.choice(tiny.YEARS)}." for _ in range(80)]
        sentences.insert(chance.randrange(80), f"The depot is in {(place := chance.choice(tiny.PLACES))}.")
        rows.append({"id": number, "question": "Where is the depot?", "context": " ".join(sentences), "answer": place})
    return tiny.write_json(path, rows)


@pytest.fixture(scope="module")
def small_reader(tmp_path_factory, small_recipe, tiny_data, bert_encoder):
    out = tmp_path_factory.mktemp("models") / "reader"
    settings = f"encoder={bert_encoder}", "epochs=1", "window_tokens=48", "max_question_tokens=8", "overlap_tokens=8"
    flags = [part for setting in (*settings, "max_answer_words=4") for part in ("--set", setting)]
    assert run(["train", str(small_recipe), "--train", str(tiny_data), "--out", str(out), *flags]) == 0
    return out


def test_a_skimmer_learns_where_answers_are_and_leaves_the_reader_alone(train, small_reader, tmp_path):
    out, settings = tmp_path / "out", {"recipe": "skimmer", "data": long_articles(tmp_path / "long.json")}
    settings |= {"epochs": 40, "held_out_questions": 8}

    def shares(outcome):
        return tuple(map(float, re.search(r"keeps (\S+)% of \d+ answers, and reads (\S+)%", outcome.err).groups()))

    kept, read = shares(train(out, "--model", small_reader, **settings))
    assert kept == 100 and read < 40
    assert (out / "model.onnx").read_bytes() == (small_reader / "model.onnx").read_bytes()
    assert Reader.load(out, int8=True)._scorer.skimmer
    assert shares(train(out, "--model", small_reader, "--resume", least_lift=0, **settings)) == (100, 100)
    assert (out / "README.md").read_text().count("## The skimmer") == 1


def test_a_skimmer_needs_a_trained_transformer(train, tiny_model, tmp_path):
    assert train(tmp_path, recipe="skimmer").refused("--model")
    assert train(tmp_path, "--model", tiny_model, recipe="skimmer").refused("BERT-like")


def test_onnx_gives_each_question_the_scores_that_it_has_in_a_batch():
    torch.manual_seed(0)
    splitter = find_model("fast").splitter()
    model = SkimmerModel(torch.randn(splitter.tokenizer.get_vocab_size(), 32)).eval()
    torch.nn.init.normal_(model.layout.weight[1:])
    texts = [f"{text}\nTotal:   {number}" for number, text in enumerate(tiny.corpus()[:5])]
    windows = [splitter.split(text) for text in (*texts, "Oslo", " ".join(texts))]
    questions = [splitter.split(text) for text in ("Who wrote the manual in Oslo?", "depot", "When did it sink?")]
    together = model(to_tensors(skimmer_inputs(questions, windows, range(7)), torch.device("cpu"))).detach().numpy()
    network = OnnxNetwork(model.to_onnx(), [SCORES], "int8")
    alone = network.run_all([lambda asked=asked: skimmer_inputs([asked], windows, range(7)) for asked in questions])
    np.testing.assert_allclose(np.concatenate(list(alone)), together, atol=0.02)
    assert together.std() > 0.2
