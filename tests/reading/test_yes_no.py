"""Asking for a yes or a no."""

import json
from pathlib import Path

import pytest
from document_files import write_text
from saved_tables import table_rows
from scripted_judge import ScriptedJudge

from rasor import Reader
from rasor._reading.yes_no import yes_or_no


@pytest.mark.parametrize(
    "question",
    [
        "Are pets allowed?",
        "is there a deposit",
        "Isn't the deposit refundable?",
        "May I smoke on the balcony?",
        "Will the rent go up?",
        "Was the invoice paid or not?",
        "Are cats or dogs allowed?",
        "Can the tenant sublet or assign the lease?",
        "Is the term two years or more?",
        "If I leave early, do I lose the deposit?",
        "Does the tenant pay for repairs when something breaks?",
        "Can you keep a dog in the flat?",
        "Can I get a refund?",
        "Could you tell me whether pets are allowed?",
    ],
)
def test_these_want_a_yes_or_a_no(question):
    assert yes_or_no(question)


@pytest.mark.parametrize(
    "question",
    [
        "What is the total?",
        "Can you tell me the total?",
        "Could you please find the due date",
        "Do you know who the tenant is?",
        "Can I have the invoice number?",
        "Does it say when the lease ends?",
        "Is there a deposit, and how much is it?",
        "Is it red or blue?",
        "Does the tenant or the landlord pay for water?",
        "Was it approved or rejected?",
        "Can you tell me if it is red or blue?",
        "Was born in which year?",
        "Was zahlt Jansen für die Wohnung?",
        "Was kostet Strom?",
        "May rent total",
        "May 2031 balance?",
        "Will Turner address",
        "Issue date",
        "If I leave early, how much do I pay?",
    ],
)
def test_these_want_words(question):
    assert yes_or_no(question) is None


@pytest.fixture
def reader(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Reader, "_judge", ScriptedJudge())
    for name, text in {
        "a": "The rent is $900. Pets are allowed.",
        "b": "Pets are not allowed.",
        "c": "Be quiet.",
    }.items():
        write_text(Path("in", f"{name}.txt"), text)
    return Reader.load()


def test_each_document_that_says_gives_its_verdict(reader):
    answers = reader.answer("Are pets allowed?", ["Be quiet.", "Pets are not allowed.", "Hi. Pets are fine."], top_k=5)
    assert [(each.document, each.value, each.text) for each in answers] == [
        (1, False, "Pets are not allowed."),
        (2, True, "Pets are fine."),
    ]


def test_silence_is_never_a_verdict(reader):
    assert reader.answer("Are pets allowed?", "Be quiet.", allow_no_answer=True) == []
    [nearest] = reader.answer("Are pets allowed?", "Be quiet.")
    assert (nearest.value, nearest.flag) == (None, "not stated")


def test_questions_of_both_kinds_keep_their_order(reader):
    text, questions = "The rent is $900. Pets are allowed.", ["What is the rent?", "Are pets allowed?"] * 2
    answers = reader.answer_many((question, text) for question in questions)
    assert [each.text for [each] in answers] == ["$900", "Pets are allowed."] * 2


@pytest.mark.usefixtures("reader")
def test_the_command_says_yes_no_or_not_stated(rasor):
    said = [rasor("ask", "Are pets allowed?", f"in/{name}.txt").out for name in "abc"]
    assert [each.split("  (")[0].strip() for each in said] == ["yes", "no", "Not stated."]
    assert "[Pets are not allowed.]" in said[1]
    assert json.loads(rasor("ask", "Are pets allowed?", "in/b.txt", "--json").out)[0]["value"] is False
    write_text(Path("q.txt"), "Are pets allowed?\nWhat is the rent?")
    assert rasor("ask", "--questions", "q.txt", "in", "--per-file", "--out", "t.csv").status == 0
    assert [row["answer"] or None for row in table_rows("t.csv")] == ["yes", "$900", "no", None, None, None]


@pytest.mark.usefixtures("reader")
def test_a_long_folder_is_searched_for_the_documents_to_judge(rasor):
    for number in range(30):
        write_text(Path("in", f"{number}.txt"), f"Lunch {number} is at noon.")
    answers = json.loads(rasor("ask", "Are pets allowed?", "in", "--top-k", "3", "--json").out)
    assert {Path(each["source"]).name: each["value"] for each in answers} == {"a.txt": True, "b.txt": False}
