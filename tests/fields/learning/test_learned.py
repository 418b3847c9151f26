import math
import pickle
import random

import pytest
from fields.learning.orders import NAMES, order, reading

from rasor import Document
from rasor._fields.learning.learned import learn
from rasor._fields.learning.next_checks import to_check_next
from rasor._fields.learning.rankings import by_reader

LAYOUTS = range(3)  # a form, columns and prose


def examples_of(orders, skill):
    return [each.example(reading(skill, f"example {number}")) for number, each in enumerate(orders)]


def studied(orders, skill):
    return [(each, each.study(reading(skill, f"test {number}"))) for number, each in enumerate(orders)]


def cells(rank, tests):
    """Whether each is right, and whether it would be taken on trust."""
    answers = [(each, name, rank(name, study).answer) for each, study in tests for name in NAMES]
    return [(each.is_right(name, found), bool(found and found.probability >= 0.7)) for each, name, found in answers]


def share_right(rank, tests):
    return sum(is_right for is_right, _ in cells(rank, tests)) / len(tests) / len(NAMES)


@pytest.fixture(scope="module")
def nine():
    return [order(layout, number) for layout in LAYOUTS for number in range(3)]


@pytest.fixture(scope="module")
def learned(nine):
    return learn(examples_of(nine, 0.5))


@pytest.fixture(scope="module")
def known():
    return studied([order(layout, number) for layout in LAYOUTS for number in range(10, 15)], 0.5)


def test_three_examples_of_a_layout_mend_a_reader_that_guesses(learned, known):
    assert share_right(by_reader, known) < 0.65
    assert cells(learned.rank, known) == [(True, True)] * len(known) * len(NAMES)


def test_the_reader_is_needed_on_a_new_layout_and_seldom_on_a_known_one(learned):
    def unasked(layouts):
        studies = [order(layout, 20).study() for layout in layouts]
        return [learned.without_reader(name, study) is not None for study in studies for name in NAMES]

    assert sum(unasked(LAYOUTS)) >= 10
    assert not any(unasked(range(3, 6)))


def test_examples_of_one_layout_leave_any_other_to_the_reader_and_promise_nothing_of_it():
    taught = learn(examples_of([order(0, number) for number in range(5)], 0.5))
    for _, study in studied([order(layout, 0) for layout in range(1, 5)], 0.8):
        for name in NAMES:
            assert taught.rank(name, study) == by_reader(name, study)._replace(is_measured=False)
    assert taught.rank("client", order(0, 9).study()).is_measured


@pytest.mark.parametrize("layouts", [[0, 0, 0, 1, 1, 1, 2, 2], range(8)], ids=["repeated", "all different"])
def test_it_is_no_worse_than_the_reader_on_layouts_that_it_has_not_seen(layouts):
    taught = learn(examples_of([order(layout, number) for number, layout in enumerate(layouts)], 0.9))
    tests = studied([order(layout, 0) for layout in range(20, 32)], 0.9)
    assert share_right(taught.rank, tests) >= share_right(by_reader, tests)


def test_the_figures_come_from_examples_that_were_left_out():
    """No layout repeats and the reader finds nothing, so only a ranker that had seen the label could be right."""
    figures = learn([order(layout, 0).example() for layout in range(12)]).figures
    assert sum(each.right for each in figures.values()) < 0.5 * 12 * len(NAMES)
    assert {each.reader_right for each in figures.values()} == {0}


def test_a_wrong_label_is_named_and_outvoted(known):
    orders = [order(layout, number) for layout in LAYOUTS for number in range(4)]
    examples = examples_of(orders, 0.5)
    examples[5] = orders[5].example(reading(0.5, 0), **{name: orders[5].values[f"{name} 2"] for name in NAMES})
    taught = learn(examples)
    assert share_right(taught.rank, known) >= 0.96
    assert [each.doubted for each in taught.figures.values()] == [(5,)] * len(NAMES)


def test_a_missing_value_is_not_replaced_by_a_trusted_one_though_every_example_had_it(learned):
    lacking = [order(layout, 30 + number, [name]) for layout in LAYOUTS for number, name in enumerate(NAMES)]
    assert (False, True) not in cells(learned.rank, studied(lacking, 1))


def test_a_value_that_has_moved_within_a_known_layout_is_still_the_readers():
    taught = learn(examples_of([order(0, number) for number in range(6)], 0.9))
    usual = order(0, 9)
    lines = usual.document.text.split("\n")
    lines.remove(next(line for line in lines if line.endswith(usual.values["reference"])))
    moved = usual._replace(document=Document("\n".join([*lines, f"Please quote {usual.values['reference']} to us."])))
    assert moved.is_right("reference", taught.rank("reference", moved.study(reading(1, 0))).answer)


def test_not_there_is_learned_where_the_reader_takes_a_rival():
    orders = [order(0, number, ["deadline"] * (number % 2)) for number in range(12)]
    taught = learn([each.example({"deadline": "deadline 2"}) for each in orders[:8]])
    for each in orders[8:]:
        ranking = taught.rank("deadline", each.study({"deadline": "deadline 2"}))
        assert each.is_right("deadline", ranking.answer)
        assert ranking.score > 0.7


def test_labels_that_follow_no_rule_get_low_scores_and_no_promise():
    chance, orders = random.Random(0), [order(0, number) for number in range(40)]
    examples = [each.example(amount=each.values[chance.choice(["amount", "amount 2"])]) for each in orders[:30]]
    taught = learn(examples, max_error=0.1)
    scores = [taught.rank("amount", each.study()).score for each in orders[30:]]
    assert sum(scores) / len(scores) < 0.7
    assert taught.figures["amount"].threshold == math.inf
    assert taught.figures["deadline"].threshold < 1


def test_the_documents_to_check_next_are_one_of_each_new_layout_the_commonest_first(learned):
    orders = {
        f"{layout}-{n}": order(layout, n + 40) for layout, count in [(0, 6), (3, 2), (4, 5)] for n in range(count)
    }
    studies = {source: each.study(reading(1, 0)) for source, each in orders.items()}
    outlooks = {
        source: learned.outlook(study.sketch, {name: learned.rank(name, study) for name in NAMES})
        for source, study in studies.items()
    }
    first, second, *_ = to_check_next(outlooks)
    assert (first.source[0], first.reason) == ("4", "no checked document has its layout, which 4 more have")
    assert second.source[0] == "3"


def test_what_was_learned_can_be_sent_to_another_process(learned, known):
    assert cells(pickle.loads(pickle.dumps(learned)).rank, known[:2]) == cells(learned.rank, known[:2])
