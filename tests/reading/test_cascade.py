"""`accurate`, with a small checkpoint in the place of its second model."""

import json
import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest
import tiny

from rasor import RasorError, Reader, pipeline
from rasor._reading import locate
from rasor._reading.candidates import Candidates
from rasor._reading.cascade import Blend

FILLER = "The office is painted blue, and its windows face the old harbour. " * 60
UNSURE = f"{FILLER}The manual was written either by Mara or by Tom. Some say that Ann wrote it. {FILLER}"


@pytest.fixture(scope="module", autouse=True)
def second_model(tmp_path_factory):
    tiny.write_checkpoint(path := tmp_path_factory.mktemp("second"), "roberta")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(locate, "SECOND_MODEL", path)
        yield


class Prefers:
    """A second model that is sure of one word."""

    def __init__(self, word):
        self.word, self.read = word, []

    def score(self, asked, search):
        for _, views in asked:
            for number, view in enumerate(views):
                self.read.append(view.text)
                starts = [origin + text.index(self.word) for text, origin in view.quotable() if self.word in text]
                starts = np.array(starts, dtype=np.int64)
                yield Candidates(number, starts, starts + len(self.word), np.full(len(starts), 20.0))
            yield None


def preferring(word, **blend):
    second = Prefers(word)
    cascade = replace(Reader.load("accurate")._scorer, second=second, blend=locate.BLEND._replace(**blend))
    return Reader(cascade, ()), second.read


@pytest.mark.parametrize("word", ["Mara", "Tom", "Ann"])
def test_the_second_model_settles_a_doubt_from_a_few_sentences(word):
    reader, read = preferring(word, sure=1.0, first=0.1, second=0.9)
    [answer] = reader.answer("Who wrote the manual?", UNSURE)
    assert (answer.text, answer.start) == (word, UNSURE.index(word))
    assert sum(map(len, read)) < len(UNSURE) / 8


@pytest.mark.parametrize(
    "text",
    ["The manual was written by Mara in May.", "Author,Editor,Translator\nMara,Tom,Ann\n".replace(",", " | "), " "],
    ids=["sure", "table", "blank"],
)
def test_otherwise_it_answers_as_fast_does(text):
    reader, read = preferring("Tom")
    assert reader.answer("Who wrote the manual?", text) == Reader.load().answer("Who wrote the manual?", text)
    assert not read


def test_the_first_answer_is_the_same_however_many_are_wanted():
    reader, _ = preferring("Tom", sure=1.0, first=0.1, second=0.9)
    text = UNSURE[len(FILLER) // 2 : -len(FILLER) // 2]  # so few windows that none is passed over
    assert reader.answer("Who wrote the manual?", text, top_k=3)[:1] == reader.answer("Who wrote the manual?", text)


def test_questions_in_a_batch_get_their_own_answers():
    reader = Reader.load("accurate")
    pairs = [("Who wrote the manual?", UNSURE), ("Where?", " "), ("What colour is the office?", FILLER)] * 9
    assert list(reader.answer_many(pairs, top_k=2)) == [reader.answer(*pair, top_k=2) for pair in pairs[:3]] * 9


def test_a_blend_is_the_weighted_sum_with_a_floor_for_a_missing_span():
    first = Candidates(3, np.array([0, 0, 5]), np.array([2, 4, 9]), np.array([1.0, 2.0, -9.0]))
    second = Candidates(0, np.array([7, 0]), np.array([9, 2]), np.array([0.0, 4.0]))
    found = Blend(first=1, second=10, forgiven=9, sure=1, hopeless=0, floor=5).of(first, second)
    rows = list(zip(found.starts, found.ends, found.log_odds, strict=True))
    assert (found.view, rows) == (3, [(0, 2, 41), (0, 4, -8), (5, 9, -13), (7, 9, -3)])


@pytest.mark.parametrize(("doubt", "counted"), [(2, 2), (-4, 0), (-12, -3)])
def test_only_strong_doubt_of_the_second_model_counts(doubt, counted):
    first, second = (Candidates(0, np.array([0]), np.array([2]), np.array([odds], float)) for odds in (0, doubt))
    assert Blend(1, 1, forgiven=9, sure=1, hopeless=0, floor=5).of(first, second).log_odds == [counted]


def test_it_works_wherever_a_model_is_named(rasor, tiny_data):
    reader = Reader.load("accurate")
    assert pickle.loads(pickle.dumps(reader)).answer("Who wrote it?", UNSURE) == reader.answer("Who wrote it?", UNSURE)
    assert (
        pipeline("question-answering", model="accurate")(question="Who left?", context="Mara left.")["answer"] == "Mara"
    )
    assert json.loads(rasor("evaluate", tiny_data, "--model", "accurate", "--json").out)
    assert rasor("explain", "Who?", "--text", "Mara left.", "--model", "accurate", "--out", "a.png").refused(
        "two models"
    )


def test_a_second_model_that_cannot_be_had_is_explained(monkeypatch):
    monkeypatch.setattr(locate, "SECOND_MODEL", "hf:owner/absent@0123")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(RasorError, match=r"accurate needs its second model.*owner/absent"):
        Reader.load("accurate")


def test_a_users_folder_of_that_name_still_opens(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(tiny_model, "accurate")
    assert Reader.load("accurate").answer("Who?", "Mara left.") == Reader.load(tiny_model).answer("Who?", "Mara left.")
