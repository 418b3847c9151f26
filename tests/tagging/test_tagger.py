"""What holds for a tagger of either kind."""

import itertools
import json
import pickle
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch
from tagged import PAIRS, pair, spans_of

from rasor import Document, RasorError, RasorWarning, Tagger
from rasor._models.token_model import chain_loss
from rasor._tagger import _corpus
from rasor._tagging import entities
from rasor._tagging.labeller import examples_of
from rasor._tagging.subwords import WordWindows
from rasor._training import loop
from rasor._training.tagging import train_encoder
from rasor.crf import CRF, Template
from rasor.crf._saving.model_file import FileColumns

WITHOUT_EXTRAS = """
import dataclasses, json, sys
sys.modules.update(dict.fromkeys(["numba", "scipy", "sklearn", "torch", "transformers", "wrapt"]))
from rasor import Tagger
for path in sys.argv[2:]:
    tagger = Tagger.load(path)
    found = [dataclasses.asdict(entity) for entity in tagger.tag(sys.argv[1])]
    print(json.dumps([found, tagger.model.nbest(sys.argv[1].split(), 3)]))
"""


def test_it_finds_what_it_was_taught_at_the_users_own_offsets(tagger):
    found = tagger.tag_many(text for text, _ in PAIRS)
    assert [spans_of(each) for each in found] == [spans for _, spans in PAIRS]
    assert [entity.text for entity in tagger.tag(Document("🚀  Mara's dog ran to Cape\r\nTown."))] == [
        "Mara",
        "Cape\r\nTown",
    ]
    assert tagger.tag_many(["", " \n", PAIRS[0][0]]) == [[], [], tagger.tag(PAIRS[0][0])]


def test_a_confidence_is_the_summed_probability_of_the_labellings_with_that_entity(tagger):
    words, model = ["in", "Cape", "Town"], tagger.model
    ranked = model.nbest(words, len(model.labels) ** len(words))
    [entity] = tagger.tag(" ".join(words))
    assert entity.confidence == pytest.approx(sum(p for labels, p in ranked if labels[1:] == ["B-LOC", "I-LOC"]))
    assert sum(p for _, p in ranked) == pytest.approx(1)
    assert not [labels for labels, _ in ranked if labels[0].startswith("I-")]
    assert model.predict_single(words, pinned=[None, None, "O"])[2] == "O"


def test_a_long_text_is_tagged_whole_wherever_its_blocks_end(tagger, monkeypatch):
    text = " ".join(text for text, _ in PAIRS)
    whole = tagger.tag(text)
    assert [each.text for each in whole] == [text[start:end] for text, spans in PAIRS for start, end, _ in spans]
    monkeypatch.setattr(entities, "MARGIN", 12)
    for size in 25, 26, 27:
        monkeypatch.setattr(entities, "BLOCK", size)
        assert spans_of(tagger.tag(text)) == spans_of(whole)


def test_a_saved_or_pickled_tagger_gives_the_same(tagger, tmp_path):
    tagger.save(tmp_path / "model")
    for copy in Tagger.load(tmp_path / "model"), pickle.loads(pickle.dumps(tagger)):
        assert copy.tag(PAIRS[4][0]) == tagger.tag(PAIRS[4][0])
    (tmp_path / "model").write_bytes((tmp_path / "model").read_bytes()[:-9] + b"123456789")
    with pytest.raises(RasorError, match="damaged"):
        Tagger.load(tmp_path / "model")


def test_the_base_install_tags_as_the_compiled_code_does(with_features, with_encoder, tmp_path):
    text, paths = "Ivo Marin met Ann in Cape Town", [tmp_path / name for name in "abc"]
    with_features.save(paths[0])
    with_encoder.save(paths[1])
    templates = CRF(features=Template("U:%x[0,0]\nB1:%x[0,0]\nB"), c2=0.01)
    templates.fit([text.split()], [["B-PER", "I-PER", "O", "B-PER", "O", "B-LOC", "I-LOC"]]).save(paths[2])
    printed = subprocess.check_output([sys.executable, "-W", "error", "-c", WITHOUT_EXTRAS, text, *paths], text=True)
    for path, line in zip(paths, printed.splitlines(), strict=True):
        (found, ranked), tagger = json.loads(line), Tagger.load(path)
        assert found and found == [pytest.approx(asdict(entity)) for entity in tagger.tag(text)]
        assert ranked == [[labels, pytest.approx(p)] for labels, p in tagger.model.nbest(text.split(), 3)]


@pytest.mark.parametrize(
    ("taught", "asked"),
    [
        (["[N:5]kg of rice", "[N:12]kg of salt", "no rice"], "[N:70]kg of rice"),
        (["see [P:Oslo]Fest now", "see [P:Lima]Fest now"], "see [P:Bern]Fest now"),
        ([f"[P:{city}]에서 왔다" for city in ("서울", "부산", "대구")], "[P:인천]에서 왔다"),
    ],
)
def test_words_are_cut_where_the_labels_need_it(taught, asked):
    text, spans = pair(asked)
    assert spans_of(Tagger.train([pair(each) for each in taught]).tag(text)) == spans


def test_a_misplaced_or_overlapping_label_is_reported():
    data = [("in London now", [(3, 8, "LOC")]), ("Bank of Oslo", [(0, 12, "ORG"), (8, 12, "LOC")]), ("on and on", [])]
    with pytest.warns(RasorWarning) as caught:
        tagger = Tagger.train(data)
    assert [str(each.message)[:40] for each in caught] == [
        "example 0: a span begins or ends inside ",
        "example 1: a span that overlaps one at l",
    ]
    assert list(tagger.model._rules.tokens("London in Bern")) == [(0, 5), (5, 6), (7, 9), (10, 14)]


def test_columns_teach_how_raw_text_is_cut_and_other_labels_mark_each_token(tmp_path):
    (tmp_path / "a.conll").write_text("Mara x NAME\n's x PART\ndog x NOUN\n")
    found = Tagger.train(tmp_path / "a.conll").tag("Mara's dog")
    assert [(each.text, each.type) for each in found] == [("Mara", "NAME"), ("'s", "PART"), ("dog", "NOUN")]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: Tagger.train([("abc", [(1, 9, "X")])]), "example 0: .* is not a labelled part"),
        (lambda _: Tagger.train(["abc"]), "example 0 is 'abc'"),
        (lambda _: Tagger.train([]), "holds no tokens"),
        (lambda _: Tagger.train(7), "give a path"),
        (lambda _: Tagger.train(PAIRS, epochs=3), "for an encoder"),
        (lambda _: Tagger("model.crf"), "Tagger.load"),
        (lambda tagger: tagger.tag(["a"]), "give a string"),
        (lambda tagger: tagger.tag_many("abc"), "list of texts"),
    ],
)
def test_a_mistake_is_named(with_features, call, message):
    with pytest.raises(RasorError, match=message):
        call(with_features)


def test_the_encoders_loss_and_gradient_are_those_of_enumeration():
    torch.manual_seed(0)
    emissions, transitions = (
        torch.randn(*shape, dtype=torch.float64, requires_grad=True) for shape in ((5, 3), (3, 3))
    )
    allowed = np.array([[1, 0, 0], [1, 1, 1], [0, 0, 1], [0, 1, 1], [0, 1, 0]], bool)

    def log_mass(tokens, mask):
        paths = itertools.product(*(np.flatnonzero(mask[token]).tolist() for token in tokens))
        scores = [emissions[tokens, list(p)].sum() + transitions[list(p[:-1]), list(p[1:])].sum() for p in paths]
        return torch.stack(scores).logsumexp(0)

    wanted = sum(log_mass(each, allowed | True) - log_mass(each, allowed) for each in ([0, 1, 2], [3, 4]))
    found = chain_loss(emissions, transitions, np.array([0, 3, 5]), allowed)
    torch.testing.assert_close(*([x, *torch.autograd.grad(x, (emissions, transitions))] for x in (found, wanted)))


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "unigram"])
def test_windows_fit_and_label_each_word_once(kind):
    windows = WordWindows(tiny.tokenizer(kind), 40)
    words = ["the", "\u200b", "x" * 999, "ferry", "\ud800", "</s>"] * 30
    cut = list(windows(words))
    assert max(len(each.token_ids) for each in cut) <= 40
    assert [each.token_ids[at] for each in cut for at in each.labelled] == [windows._split(w[:200])[0] for w in words]


def test_the_export_computes_what_was_trained(tmp_path):
    tiny.write_checkpoint(tmp_path / "roberta", "roberta", head=False)
    trained = train_encoder(examples_of(_corpus(PAIRS, None), FileColumns((0,))), str(tmp_path / "roberta"), 1)
    exported, words = trained.exported("float32"), ["We", "met", "Mara"] * 100
    wanted = trained.model(list(exported._windows(words))).detach().numpy()
    np.testing.assert_allclose(exported._scores([words], 0).emissions, wanted, atol=1e-4)


def test_a_stopped_run_goes_on_to_the_same_model(rasor, bert_encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny.write_json(Path("data.json"), PAIRS)
    command = ["crf", "train", "data.json", "--encoder", bert_encoder, "--epochs", 2, "--out"]
    assert rasor(*command, "whole").status == 0
    step = loop.Trainer._step

    def interrupted(trainer, rate):
        if trainer._state.record.step == 2:
            loop.signal.raise_signal(loop.signal.SIGINT)
        return step(trainer, rate)

    monkeypatch.setattr(loop.Trainer, "_step", interrupted)
    assert rasor(*command, "cut").status == 130
    assert rasor(*command, "cut").refused("add --resume")
    assert "resuming at step 3" in rasor(*command, "cut", "--resume").err
    assert Path("cut").read_bytes() == Path("whole").read_bytes()
    assert sorted(path.name for path in Path().iterdir()) == ["cut", "data.json", "whole"]
    assert rasor("crf", "inspect", "cut").refused("has an encoder")
    assert rasor(*command, "other", "--c1", 1).refused("--c1 is for features")
