from dataclasses import replace

import numpy as np
import tiny

from rasor._data.examples import Example, Reference
from rasor._data.labelled import read_examples
from rasor._reading.config import Abstention, ModelConfig
from rasor._runtime.config import SubwordInputs
from rasor._runtime.tokens import SubwordSplitter
from rasor._training.samples.batches import Plan, Supply
from rasor._training.samples.pool import SamplePool
from rasor._training.settings import Recipe


def make_pool(examples):
    limits = {"window_tokens": 48, "overlap_tokens": 16, "max_question_tokens": 16, "max_answer_words": 4}
    config = ModelConfig(inputs=SubwordInputs(99), network={}, abstention=Abstention(), **limits)
    return SamplePool(examples, config, SubwordSplitter(tiny.tokenizer("bpe")))


def make_plan(pool, **settings):
    recipe = Recipe().changed(settings)
    return Plan([Supply(pool)], recipe.batches, recipe.no_answer)


def test_an_answer_is_found_in_its_window_wherever_it_lies():
    text = " ".join(f"w{number}" for number in range(100))
    answers = [f" w{number} w{number + 1}" for number in range(1, 99)]
    pool = make_pool([Example(each, "Who?", text, (Reference(each, text.index(each)),), 0) for each in answers])
    found = [text[row.passage.starts[row.span[0]] : row.passage.ends[row.span[1] - 1]] for row in pool.samples]
    assert found == [answer.strip() for answer in answers]


def test_an_epoch_holds_each_question_once_and_negatives_that_lack_the_answer(tiny_data):
    examples = [replace(row, question=f"{row.id} {row.question}") for row in read_examples(tiny_data)]
    plan = make_plan(make_pool(examples), epochs=2, batch_size=8, negatives=0.5)
    first, second = ([row for step in steps for row in plan.batch(step)] for steps in (range(12), range(12, 24)))
    assert sorted(row.example.id for row in first if row.span) == sorted(example.id for example in examples)
    assert [row.example.references[0].text in row.text for row in first if not row.span] == [False] * 30
    assert [row.example.id for row in first] != [row.example.id for row in second]
    later = make_plan(make_pool(examples), epochs=1, skip_epochs=0.5, batch_size=8, negatives=0.5)
    assert [row.example.id for row in later.batch(0)] == [row.example.id for row in plan.batch(6)]


def test_where_every_text_answers_every_question_an_epoch_has_no_false_negative(tiny_data):
    examples = read_examples(tiny_data)  # the same three questions on each text
    plan = make_plan(make_pool(examples), epochs=1, batch_size=8, negatives=0.5)
    epoch = [row for step in range(plan.steps) for row in plan.batch(step)]
    assert {row.example.id for row in epoch if row.span} == {example.id for example in examples}
    answers = {(example.question, example.context): example.references[0].text for example in examples}
    assert not [row for row in epoch if not row.span and answers[row.example.question, row.context] in row.text]


def test_an_epoch_of_many_buckets_holds_each_question_once_in_batches_of_like_length():
    texts = ["Ann" + " so" * (number % 12) for number in range(1301)]
    examples = [Example(str(number), "Who?", text, (Reference("Ann", 0),), 0) for number, text in enumerate(texts)]
    plan = make_plan(make_pool(examples), epochs=1, batch_size=2)
    batches = [plan.batch(step) for step in range(plan.steps)]
    assert sorted(int(row.example.id) for batch in batches for row in batch) == list(range(1301))
    assert np.mean([len(batch[0].passage) == len(batch[-1].passage) for batch in batches]) > 0.8


def test_a_text_that_is_asked_the_same_question_is_no_negative():
    facts = [("Who?", "Ann signed.", "Ann"), ("Who?", "Tom signed.", "Tom"), ("Who?", "Nobody came.", "")]
    rows = [{"question": question, "context": text, "answer": answer} for question, text, answer in facts]
    pool, random = make_pool(read_examples(rows)), np.random.default_rng(0)
    negatives = [pool.negative(pool.samples[0], random) for _ in range(50)]
    assert {negative.text for negative in negatives if negative} == {"Nobody came."}


def test_negatives_never_repeat_an_unanswerable_question_on_its_own_short_text():
    facts = [("Who signed?", "Ann signed.", "Ann"), ("Who left?", "Nobody came.", ""), ("Who ran?", "Tom ran.", "Tom")]
    pool = make_pool(read_examples([{"question": each[0], "context": each[1], "answer": each[2]} for each in facts]))
    plan = make_plan(pool, epochs=1, negatives=20)
    asked = [sample.example.question for step in range(plan.steps) for sample in plan.batch(step)]
    assert (len(asked), asked.count("Who left?")) == (63, 1)


def test_hard_negatives_share_the_question_s_rare_words_and_lack_its_answer():
    texts = ["Ann sold the kettle.", "Ann sold the red kettle.", "Tom sold a kettle.", "So the end.", "So the sea."]
    rows = [Example(text, f"Where is {text}", text, (Reference(text[:2], 0),), 0) for text in texts[1:]]
    asked = Example("a", "Who sold the kettle?", texts[0], (Reference("Ann", 0),), 0)
    pool = make_pool([asked, *rows])

    def share_about_a_kettle(hard):
        plan = make_plan(pool, epochs=1, negatives=100, hard_negatives=hard)
        drawn = [row for step in range(plan.steps) for row in plan.batch(step) if row.example is asked and not row.span]
        assert {row.text for row in drawn} <= set(texts[2:])
        return np.mean([row.text == texts[2] for row in drawn])

    assert share_about_a_kettle(0) < 0.5 < share_about_a_kettle(0.5) < 0.9 < share_about_a_kettle(1)


def test_an_unanswerable_question_is_learned_from_every_window_of_its_text():
    text = " ".join(f"w{number}" for number in range(40))
    pool, random = make_pool([Example("a", "Who?", text, (), 0)]), np.random.default_rng(0)
    seen = {word for _ in range(100) for word in pool.negative(pool.samples[0], random).text.split()}
    assert seen == set(text.split())


def test_a_table_is_learned_as_it_is_read():
    text = "| a | b |\n|--|--|\n| x | 12 |\n| y | 34 |"
    answers = ("34", "x | 12")
    pool = make_pool([Example(each, "Who?", text, (Reference(each, text.index(each)),), 0) for each in answers])
    [row] = pool.samples
    start, end = row.passage.starts[row.span[0]], row.passage.ends[row.span[1] - 1]
    assert (row.context[:start].endswith("the b of y is "), row.context[start:end]) == (True, "34")
    assert pool.unused.describe() == ["1 whose answer crosses a table's cell or a form's line (first: question x | 12)"]
