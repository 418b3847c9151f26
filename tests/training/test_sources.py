"""The labelled questions that each kind of source makes."""

from collections import Counter
from random import Random

import pytest
import tiny

from rasor._data.examples import Example, Reference
from rasor._data.labelled import read_examples
from rasor._training.mix.clauses import clause_questions
from rasor._training.mix.generated.kinds import GENERATORS, generate
from rasor._training.mix.lookups import Table, lookups
from rasor._training.mix.restyle import restyled_prose, restyled_question, with_its_topic


def answers_stand_at_their_offsets(examples):
    return all(row.context[span.start :].startswith(span.text) for row in examples for span in row.references)


@pytest.mark.parametrize("kind", [*GENERATORS, "pages", "untidy"])
def test_generated_questions_come_with_and_without_answers(kind):
    examples = generate(kind, 150, "a")
    assert answers_stand_at_their_offsets(examples)
    assert all(span.text.strip() == span.text != "" for row in examples for span in row.references)
    assert 0.15 < sum(not row.references for row in examples) / len(examples) < 0.5
    assert not any(mark in row.context + row.question for row in examples for mark in "\x02\x03\x1f")
    assert generate(kind, 10, "a") == examples[:10]
    assert not {row.context for row in generate(kind, 10, "b")} & {row.context for row in examples}


def test_restyled_prose_keeps_its_answers():
    examples, chance = read_examples(tiny.squad(200)), Random(0)
    restyled = [restyled_prose(example, chance) for example in examples]
    assert answers_stand_at_their_offsets(restyled)
    pairs = list(zip(examples, restyled, strict=True))
    assert all(old.references[0].text.lower().split() == new.references[0].text.lower().split() for old, new in pairs)
    assert 0.2 < sum(old.context != new.context for old, new in pairs) / len(pairs) < 0.8


def test_some_questions_name_their_article_unless_they_do_already():
    def wordings(question):
        example = Example("", question, "It lies in Oslo.", (), 0, "Grain_store_(building)")
        return {with_its_topic(example, Random(seed)).question for seed in range(99)}

    assert {"Where is it?", "Where is it in Grain store?", "Grain store Where is it?"} < wordings("Where is it?")
    assert wordings("Where is the store?") == {"Where is the store?"}


def test_a_questions_style_does_not_tell_whether_it_has_an_answer():
    def styles(references):
        example = Example("", "Where is the warehouse?", "Oslo", references, 0)
        return [restyled_question(example, Random(seed)).question for seed in range(200)]

    assert styles(()) == styles((Reference("Oslo", 0),))
    assert {"Where is the warehouse?", "where is the warehouse", "where warehouse"} < set(styles(()))


def test_a_lookup_is_answered_by_its_cell_or_not_at_all():
    rows = [["Ship", "Port", "Crew"], *([ship, f"P{ship}x"[::-1], f"{len(ship)}{ship[0]}"] for ship in tiny.NAMES[:7])]
    cells = {(row[0], heading.lower()): cell for row in rows[1:] for heading, cell in zip(rows[0], row, strict=True)}
    examples = [row for seed in range(100) for row in lookups(Table(rows), 0, Random(seed))]
    assert answers_stand_at_their_offsets(examples)
    checked = Counter()
    for example in examples:
        for (ship, column), cell in cells.items():
            if column != "ship" and ship in example.question and column in example.question:
                assert [span.text for span in example.references] == [cell] * (cell in example.context)
                checked[bool(example.references)] += 1
    assert checked[True] > checked[False] > 10


def test_a_labelled_clause_becomes_a_question_about_its_value():
    clause = "This Agreement is governed by the laws of the State of New Mexico."
    text = "The goods are sold as they are. " * 100 + clause + " Headings mean nothing." * 100
    asked = 'Highlight the parts (if any) of this contract related to "Governing Law" that should be reviewed.'
    labelled = [Example("1", asked, text, (Reference(clause, text.index(clause)),), 0)]
    excerpts = [row for seed in range(20) for row in clause_questions(labelled, Random(seed), whole=False)]
    assert answers_stand_at_their_offsets(excerpts)
    assert {span.text for row in excerpts for span in row.references} == {"New Mexico"}
    assert not any("Highlight" in row.question for row in excerpts)
    lacking = [
        row
        for row in excerpts
        if not row.references and row.question in {row.question for row in excerpts if row.references}
    ]
    assert lacking
    assert not any("New Mexico" in row.context for row in lacking)
