"""The logistic regression, on trees written by hand and on a parser with random weights."""

import json

import numpy as np
import onnxruntime
import pytest
import spacy
import torch
from spacy.tokens import Doc
from spacy.training import Example

from rasor import RasorWarning, Reader
from rasor._models.baselines.linear import CandidatesConfig, FeaturesConfig
from rasor._models.encoded import Targets
from rasor._models.span_model import NetworkConfig, SpanModel, to_tensors
from rasor._reading.baselines.parse_features import PARSED, Tree, feature_inputs


def parsed(text, heads):
    tokens = np.zeros(len(heads), dtype=PARSED)
    tokens["word"] = tokens["lemma"] = [int.from_bytes(word.encode()[:7]) for word in text.split()]
    tokens["tag"] = tokens["relation"] = [len(word) for word in text.split()]
    tokens["head"] = np.array(heads) - np.arange(len(heads))
    tokens["is_punctuation"] = [not word.isalpha() for word in text.split()]
    return tokens


PASSAGE = parsed("the old ferry left Oslo . rain fell", [2, 2, 3, 3, 3, 3, 7, 7])
QUESTION = parsed("what left Oslo", [1, 1, 1])


@pytest.fixture
def model():
    torch.manual_seed(0)
    model = SpanModel(NetworkConfig(FeaturesConfig(1009), CandidatesConfig()))
    torch.nn.init.normal_(model.encoder.weights)
    return model


def random_heads(random, low, high, head):
    """A projective tree over `low` to `high`, as {token: head}."""
    if low == high:
        return {}
    cut = int(random.integers(low + 1, high + 1))
    root = int(random.integers(low, cut))
    inner = random_heads(random, low, root, root) | random_heads(random, root + 1, cut, root)
    return inner | {root: root if head is None else head} | random_heads(random, cut, high, head)


@pytest.mark.parametrize("seed", range(20))
def test_candidates_are_the_spans_whose_only_outside_links_are_their_head_s(seed):
    heads = [head for _, head in sorted(random_heads(np.random.default_rng(seed), 0, 12, None).items())]
    expected = set()
    for start in range(12):
        for end in range(start + 1, 13):
            inside = range(start, end)
            tops = [token for token in inside if heads[token] == token or heads[token] not in inside]
            cut_from = {heads[token] for token in range(12) if token not in inside and heads[token] in inside}
            if len(tops) == 1 and cut_from <= set(tops):
                expected.add((start, end, tops[0]))
    assert set(map(tuple, Tree(parsed("a " * 12, heads)).candidates().tolist())) == expected


def test_candidates_do_not_end_in_punctuation_and_a_window_may_cut_a_sentence():
    assert {end for start, end, head in Tree(PASSAGE).candidates() if head == 3} == {4, 5}
    assert Tree(PASSAGE[4:]).sentences.tolist() == [0, 1, 2, 2]


def test_paths_depend_on_relations_and_direction_and_stay_in_their_sentence():
    from_the, from_old, from_ferry = Tree(PASSAGE).paths_from([0, 1, 2])
    assert from_the[4] == from_old[4] != from_ferry[4]
    assert from_the[2] != from_ferry[0]
    assert from_the.astype(bool).tolist() == [True] * 6 + [False] * 2


def test_a_score_is_the_sum_of_its_features_weights_batched_or_exported(model):
    pairs = [(QUESTION, PASSAGE), (QUESTION[:1], PASSAGE[:3]), (QUESTION, PASSAGE[:1])]
    weights, session = model.encoder.weights.detach().numpy(), onnxruntime.InferenceSession(model.to_onnx("float32"))
    for width in (2, 40):
        inputs = feature_inputs(pairs) | {"width": np.array(width)}
        for tables in (model(to_tensors(inputs, "cpu"))[0].detach().numpy(), session.run(["span_scores"], inputs)[0]):
            for pair, table in zip(pairs, tables, strict=True):
                alone, expected = {name: rows[0] for name, rows in feature_inputs([pair]).items()}, {}
                for (start, end, head), own in zip(Tree(pair[1]).candidates(), alone["span_features"], strict=True):
                    features = np.r_[own, alone["head_features"][head]]
                    if end - start <= width:
                        expected[start, end - start - 1] = weights[features[features != 0] % 1009].sum()
                found = {tuple(place): table[tuple(place)] for place in np.argwhere(table > -1e20)}
                assert found == pytest.approx(expected, abs=1e-4)


def test_an_answer_that_is_no_candidate_is_learned_as_the_shortest_that_holds_it(model):
    def loss(start, end):
        targets = Targets(torch.tensor([[start]]), torch.tensor([[end]]), torch.ones(1, 1), torch.ones(1, 8, 8) > 0)
        return model.loss(to_tensors(feature_inputs([(QUESTION, PASSAGE)]), "cpu"), targets, False).item()

    assert loss(0, 2) == loss(0, 3) != loss(1, 3)
    assert loss(4, 7) == 0


def test_the_recipe_trains_and_answers(rasor, tiny_data, tmp_path):
    spacy.util.fix_random_seed(0)
    pipeline = spacy.blank("en")
    pipeline.to_disk(tmp_path / "blank")
    small = {"@architectures": "spacy.HashEmbedCNN.v2", "width": 16, "depth": 1, "embed_size": 100}
    pipeline.add_pipe("parser", config={"model": {"tok2vec": small}, "min_action_freq": 1})
    tree = Doc(pipeline.vocab, ["a", "b", "c"], heads=[1, 1, 1], deps=["nsubj", "ROOT", "obj"])
    pipeline.initialize(lambda: [Example(Doc(pipeline.vocab, ["a", "b", "c"]), tree)])
    pipeline.to_disk(tmp_path / "parser")

    def train(parser):
        settings = [f"parser={tmp_path / parser}", "feature_buckets=65536", "epochs=10", "batch_size=8"]
        flags = [part for setting in settings for part in ("--set", setting)]
        return rasor("train", "logistic-regression", "--train", tiny_data, "--out", tmp_path / "out", *flags)

    assert train("missing").refused("spacy download")
    assert train("blank").refused("has no parser")
    assert train("parser").status == 0
    assert json.loads(rasor("evaluate", tiny_data, "--model", tmp_path / "out", "--json").out)["f1"] > 80

    pipeline.meta["version"] = "9.0.0"
    pipeline.to_disk(tmp_path / "parser")
    with pytest.warns(RasorWarning, match="not 9.0.0"):
        reader = Reader.load(tmp_path / "out")
    assert reader.answer("Who?", " \n ") == []
    [answer] = reader.answer("Who wrote the manual?", "\n Mara \t wrote\nthe manual. ")
    assert answer.text == answer.text.strip() == "\n Mara \t wrote\nthe manual. "[answer.start : answer.end]
