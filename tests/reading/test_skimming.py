"""Passing over the windows of a long text that plainly lack the answer."""

import json
import pickle
import random
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from rasor import Document, RasorError, Reader, extract, pipeline
from rasor._document.views import View
from rasor._reading.decision import decide
from rasor._reading.locate import BUNDLED
from rasor._reading.skimming import WINDOWS_TOGETHER, Skimmer
from rasor._reading.turns import SPARE, turns_of
from rasor._runtime.tokens import Tokens
from rasor._runtime.windows import Window

CLAUSES = [
    "The supplier shall keep the goods dry, and pack them so that they arrive unharmed.",
    "Each notice must be given in writing and sent to the address on record.",
    "No delay in using a right counts as giving that right up.",
    "The headings are for convenience only, and do not change what a clause means.",
    "Either side may inspect the records of the other during working hours.",
    "If a clause is found to be void, the remaining clauses stay in force.",
    "The buyer shall return empty containers in the state in which it received them.",
]
FACTS = {
    "Which state's law governs?": ("This agreement is governed by the laws of Vermont.", "Vermont"),
    "How much is the late fee?": ("A payment that is overdue bears a charge of $75.", "$75"),
    "Who maintains the crane?": ("The crane is serviced by Noor Aziz.", "Noor Aziz"),
}


def contract(paragraphs=60, seed=0):
    chance = random.Random(seed)
    parts = [" ".join(chance.sample(CLAUSES, 4)) for _ in range(paragraphs)]
    for sentence, _ in FACTS.values():
        parts.insert(chance.randrange(len(parts)), sentence)
    return "\n\n".join(parts)


class Counting:
    def __init__(self, network):
        self._network, self.batch_size, self.windows = network, network.batch_size, 0

    def run_all(self, batches):
        self.windows += len(batches)
        return self._network.run_all(batches)


def counting(**options):
    reader = Reader.load("fast", **options)
    reader._scorer = replace(reader._scorer, network=Counting(reader._scorer.network))
    return reader


@pytest.fixture(scope="module")
def skims():
    return counting()


@pytest.fixture(scope="module")
def reads_all():
    return counting(read_all=True)


def windows_read(reader, call):
    before = reader._scorer.network.windows
    return call(reader), reader._scorer.network.windows - before


@pytest.mark.parametrize("question", FACTS)
def test_a_skimmed_text_gives_the_same_answer_from_fewer_windows(skims, reads_all, question):
    ([quick], few), ([slow], every) = (
        windows_read(reader, lambda reader: reader.answer(question, contract())) for reader in (skims, reads_all)
    )
    assert (quick.text, quick.start) == (slow.text, slow.start)
    assert quick.text == FACTS[question][1]
    assert quick.score > slow.score - 0.02  # it may rise, since unread windows raise no doubt
    shares_no_word = "late fee" in question  # so the skimmer is unsure, and lets most of the text be read
    assert few < (every if shares_no_word else every / 2)


def test_an_absent_answer_is_still_absent(skims):
    assert skims.answer("Who won the race?", contract(), allow_no_answer=True) == []


@pytest.fixture(scope="module")
def very_long(skims):
    """The decision on a text whose answer is in its last window, and the number of windows that were read."""
    asked = "Where is the depot?", [contract(450) + "\n\nThe depot is in Lima."]
    return windows_read(skims, lambda reader: next(decide(reader._scorer, [asked], reader._search(1, 30, False))))


def test_a_very_long_text_is_skimmed_to_its_end_and_all_its_windows_count(very_long):
    decision, read = very_long
    assert decision.quote(*decision.best(allow_no_answer=True)[0][:3]) == "Lima"
    assert read <= WINDOWS_TOGETHER < decision.windows


def test_a_part_in_which_all_windows_are_hopeless_is_passed_over(very_long):
    assert very_long[1] < WINDOWS_TOGETHER


def test_reading_stops_when_the_best_windows_answer(skims):
    [answer], read = windows_read(skims, lambda reader: reader.answer("Who maintains the crane?", contract(12)))
    assert answer.text == "Noor Aziz"
    assert read <= 2


def test_a_short_text_is_read_whole_for_no_answer(skims, reads_all):
    quick, slow = (
        windows_read(reader, lambda reader: reader.answer("Who won the race?", contract(12)))
        for reader in (skims, reads_all)
    )
    assert quick == slow
    assert quick[1] > 4


def four_crews():
    names = ["Noor Aziz", "Pia Lindqvist", "Tomas Varga", "Ines Duarte"]
    return names, "\n\n".join(f"{contract(6, seed).replace('Noor Aziz', name)}" for seed, name in enumerate(names))


@pytest.mark.parametrize("question", [*FACTS, "Who won the race?"])
def test_the_first_answer_is_the_same_however_many_are_wanted(skims, question):
    first, *more = (skims.answer(question, four_crews()[1], top_k=count) for count in (1, 2, 20))
    assert [answers[0] for answers in more] == 2 * first
    scores = [answer.score for answer in more[-1]]
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) <= 1 + 1e-9


def test_later_answers_come_from_windows_that_the_first_did_not_need(skims):
    names, text = four_crews()
    assert {answer.text for answer in skims.answer("Who maintains the crane?", text, top_k=6)} >= set(names)


ROWS = [
    f"Item: {item}, colour: {colour}, price: {n}."
    for n, (item, colour) in enumerate(2 * [("nut", "red"), ("bolt", "blue")])
]


def turns_with(last, promise, values=None):
    """Each line is a window."""
    view = View.plain("\n".join([*ROWS, last]))._replace(values=values)
    lines = (np.array([line.span()]).T for line in re.finditer(".+", view.text))
    windows = [Window(Tokens.of_words(starts, starts, ends)) for starts, ends in lines]
    return list(turns_of("Is 4711 the price of a red bolt?", [1, 0.9, 0.8, 0.7, promise], view, windows, count=20))


@pytest.mark.parametrize(
    ("last", "promise", "turn"),
    [
        ("Item: nut, colour: red, price: 98.", 0.5, SPARE),
        ("Item: nut, colour: red, discount: 98.", 0.5, 4),
        ("Item: nut, colour: red, discount: 98.", 0.001, SPARE),
        ("Item: bolt, colour: red, price: 98.", 0.5, 4),  # no new word, but the first row with both
        ("Item: nut, colour: red, price: 4711.", 0.5, 4),
    ],
)
def test_a_late_window_is_read_only_if_it_is_promising_and_says_something_new(last, promise, turn):
    assert turns_with(last, promise) == [1, 1, 3, 3, turn]


def test_a_late_window_is_read_only_if_it_has_a_value_of_the_type():
    last, before = "The discount is 98.", len("\n".join(ROWS))
    assert turns_with(last, 0.5, np.array([3, before + 1 + last.index("98")]))[-1] == 4
    assert turns_with(last, 0.5, np.array([3, before - 2]))[-1] == SPARE


def test_questions_that_stop_at_different_turns_keep_their_own_answers(skims):
    pairs = [(question, contract(20, seed)) for seed in (0, 1) for question in (*FACTS, "Who won the race?")]
    assert list(skims.answer_many(pairs)) == [skims.answer(*pair) for pair in pairs]


def test_as_many_windows_are_read_as_answers_are_wanted(skims):
    assert windows_read(skims, lambda reader: reader.answer("Who maintains the crane?", contract(), top_k=15))[1] >= 15


def test_a_list_reads_every_window(skims, reads_all):
    quick, slow = (
        windows_read(reader, lambda reader: reader.answer_all("Who maintains the crane?", contract(30)))
        for reader in (skims, reads_all)
    )
    assert quick == slow


def test_fields_get_the_answers_of_single_questions_beside_a_list(skims):
    law, fee, crane = FACTS
    [record] = extract(
        {"law": law, "crew": {"question": crane, "many": True}, "fee": fee}, Document(contract(30)), skims
    )
    assert [record["law"], record["fee"]] == [skims.answer(question, contract(30))[0] for question in (law, fee)]
    assert record["crew"] == skims.answer_all(crane, contract(30))


class Fixed:
    def __init__(self, scores):
        self._scores = np.array(scores, dtype=np.float32)

    def run_all(self, batches):
        return [[self._scores]]


@pytest.mark.parametrize(
    ("shares", "read"),
    [([1] * 10, 10), ([991, *[1] * 9], 4), ([900, *[16] * 6, 2, 1, 1], 7)],
)
def test_the_less_sure_the_skimmer_is_the_more_is_read(shares, read):
    assert Skimmer(Fixed(np.log(shares)), 0.1).worth_reading(None, [None] * 10, range(10)).sum() == read


class ByPlace:
    def __init__(self, shares):
        self._shares = np.array(shares)

    def run_all(self, batches):
        _, _, places = batches[0].args
        return [[np.log(self._shares[list(places)])]]


def count_read(shares):
    return Skimmer(ByPlace(shares), 0.1).worth_reading(None, [None] * len(shares), range(len(shares))).sum()


@pytest.mark.parametrize("seed", range(5))
def test_more_hopeless_text_adds_little_to_what_is_read(seed):
    shares = np.tile(np.random.default_rng(seed).lognormal(0, 2, 128), 10)
    shares[seed * 30] = 1e4
    assert count_read(shares) <= 10 * count_read(shares[:128])
    assert count_read([*shares[:128], *[1e-3] * 1152]) == count_read(shares[:128])


def test_what_is_read_is_bounded_when_no_window_stands_out():
    assert count_read([1.0] * 5000) == count_read([1.0] * 128) == 128


def test_a_pickled_reader_still_reads_all():
    assert pickle.loads(pickle.dumps(Reader.load(read_all=True)))._scorer.first.skimmer is None


def test_the_commands_and_the_pipeline_can_read_all(rasor, tmp_path, monkeypatch):
    skimmed = []
    monkeypatch.setattr(
        Skimmer, "sifted", lambda _, asked, windows, *more: skimmed.append(1) or ((job, 1.0) for *_, job in windows)
    )
    text, question = contract(3), "Who maintains the crane?"
    (tmp_path / "a.txt").write_text(text)
    (tmp_path / "fields.toml").write_text(f'crew = "{question}"')
    (tmp_path / "rows.jsonl").write_text(json.dumps({"question": question, "context": text, "answer": "Noor Aziz"}))
    for command in (
        ["ask", question, tmp_path / "a.txt"],
        ["extract", tmp_path / "fields.toml", tmp_path / "a.txt", "--out", tmp_path / "table.csv"],
        ["predict", tmp_path / "rows.jsonl", "--out", tmp_path / "answers.json"],
        ["evaluate", tmp_path / "rows.jsonl"],
    ):
        assert rasor(*command, "--read-all").status == 0
        assert not skimmed
        assert rasor(*command).status == 0
        assert skimmed.pop()
    pipeline("question-answering")(question=question, context=text, max_seq_len=384)
    assert not skimmed


def test_a_folder_without_its_skimmer_is_refused(tmp_path):
    shutil.copytree(BUNDLED / "fast", tmp_path / "copy", ignore=shutil.ignore_patterns("skimmer.onnx"))
    with pytest.raises(RasorError, match=r"skimmer\.onnx is missing"):
        Reader.load(tmp_path / "copy")
