"""A text's clauses."""

import random
from itertools import pairwise

import pytest

from rasor import Document
from rasor._document.clauses import clauses_of
from rasor._document.passages import whole_parts

RENT = "The rent is $900 a month, as Section 3.1 of the Act allows."
CAUSE = "Either side may end it if:\n\n(a) Rent is late; or\n\n(b) The flat is\n\n7\n\nSublet without consent."


def outline(text):
    """Each clause's depth, title and text."""
    lines = [line for each in clauses_of(*whole_parts(Document(text))) for line in each.all()]
    return [(len(line), line[0].title, text[line[0].start : line[0].end]) for line in lines]


@pytest.mark.parametrize(
    "numbers",
    [
        ("1.", "2.", "2.1", "2.2", "3."),
        ("Section 1.", "Section 2.", "Section 2.01", "Section 2.02", "Section 3."),
        ("ARTICLE III", "ARTICLE IV", "4.1.", "4.2.", "ARTICLE V"),
        ("§ 1", "§ 2", "(1)", "(2)", "§ 3"),
        ("1.0", "2.0", "2.1", "2.2", "3.0"),
        ("1)", "2)", "A.", "B.", "3)"),
    ],
)
@pytest.mark.parametrize("gap", ["\n\n", "\r\n", " "])
def test_a_numbered_clause_holds_its_parts_and_ends_at_the_next(numbers, gap):
    bodies = [
        f"Rent. {RENT}",
        "Ending.",
        "Notice. Give a month's notice.",
        f"For Cause. {CAUSE}",
        "Law. Ohio's applies.",
    ]
    rent, ending, notice, cause, law = (f"{number} {body}" for number, body in zip(numbers, bodies, strict=True))
    found = outline(
        gap.join(["They agree as follows:", rent, ending, notice, cause, law, "IN WITNESS WHEREOF, signed."])
    )
    assert [each for each in found if each[1]] == [
        (1, "Rent", rent),
        (1, "Ending", gap.join([ending, notice, cause])),
        (2, "Notice", notice),
        (2, "For Cause", cause),
        (1, "Law", law),
    ]


def test_headings_make_clauses_without_numbers():
    text = "# Policy\n\n## Leave\n\nYou get 25 days.\n\nAsk first.\n\n## Travel\n\nTake the train."
    assert outline(text)[-2:] == [(1, "Leave", "Leave\n\nYou get 25 days.\n\nAsk first."), (1, "Travel", text[-23:])]


def test_short_lines_head_the_clauses_of_a_plain_text():
    ending, law = "Ending the lease\n\nEither side may end it.\n\nSay so in writing.", "Law\nThat of Ohio applies."
    assert outline(f"{ending}\n\n{law}") == [(1, "Ending the lease", ending), (1, "Law", law)]


def test_a_paragraph_keeps_its_list_and_runs_over_a_page():
    paragraphs = ["You may bring:\n\n- a cat.\n\n- a dog.", "The rent is paid to the\n\n2\n\nAgent, in advance.", RENT]
    assert [text for *_, text in outline("HOUSE RULES\n\nRead them.\n\n" + "\n\n".join(paragraphs))][1:] == paragraphs


def test_a_forms_fields_stand_apart():
    pieces = ["Number: 4471", "Terms: 30 days net", "Thank you for your order"]
    assert [text for *_, text in outline("\n\n".join(pieces))] == pieces


def test_a_number_in_no_sequence_opens_nothing():
    text = "1. Rent. It rose in May. 14.5 Percent was agreed.\n\n2. Law. See clause\n1. It applies."
    assert [title for _, title, _ in outline(text)] == ["Rent", "Law"]


def test_no_word_is_lost_or_in_two_clauses():
    chance, pieces = (
        random.Random(0),
        ["1.", "2.", "1.1", "2.1", "(a)", "(b)", "ARTICLE II", "# Head", "TERMS", "Word."],
    )
    for _ in range(200):
        text = "".join(chance.choice([*pieces, "Word " * 300]) + chance.choice([" ", "\n", "\n\n"]) for _ in range(30))
        leaves = [
            line[0] for each in clauses_of(*whole_parts(Document(text))) for line in each.all() if not line[0].parts
        ]
        assert all(first.end <= second.start for first, second in pairwise(leaves))
        assert sum(text.count("Word", each.start, each.end) for each in leaves) == text.count("Word")
