import shutil

import pytest

from rasor import Document, RasorError
from rasor._document.passages import cut_passages
from rasor._judging.folder import BUNDLED, SHORTLIST
from rasor._judging.judge import Judge

RULES = "Boats may be moored overnight. Diving from the pier is forbidden. The harbour office sells ice."
FILLER = "".join(f"Berth {number} was repainted in the spring of {1900 + number}.\n\n" for number in range(300))


@pytest.fixture(scope="module")
def judge():
    return Judge.open(threads=1)


def quoted(text, evidence):
    return text[evidence.start : evidence.end]


def test_it_says_yes_no_or_nothing_with_the_deciding_sentence(judge):
    yes, no, silent = judge.judge(["Can I moor at night?", "Diving allowed", "Is there a crane?"], Document(RULES))
    assert (yes.verdict, no.verdict, silent.verdict, silent.best) == (True, False, None, None)
    assert quoted(RULES, yes.best) == "Boats may be moored overnight."
    assert quoted(RULES, no.best) == "Diving from the pier is forbidden."
    assert [each.yes + each.no + each.not_stated for each in (yes, no, silent)] == pytest.approx([1, 1, 1])


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Skippers must not:\n(a) refuel at night;\n(b) feed the gulls.", False),
        ("Skippers may:\n(a) refuel at night;\n(b) feed the gulls.", True),
        ("Feeding the gulls allowed: ☐ Yes ☒ No", False),
        ("Feeding the gulls allowed: ☒ Yes ☐ No", True),
        ("Feeding the gulls allowed: ☐ Yes ☐ No", None),
    ],
)
def test_lead_ins_and_boxes_decide(judge, text, verdict):
    assert judge.judge(["Is feeding the gulls allowed?"], Document(text))[0].verdict is verdict


def test_evidence_is_found_deep_in_a_long_text_and_in_its_passages(judge):
    document = Document(f"{FILLER}{RULES}\n\n{FILLER}")
    for readable in (document, list(cut_passages(document))):
        [found] = judge.judge(["Is diving allowed?"], readable)
        assert (found.verdict, quoted(document.text, found.best)) == (False, "Diving from the pier is forbidden.")


def test_a_statement_does_not_depend_on_the_others(judge):
    assert (
        judge.judge(["Is there ice?"], Document(RULES)) == judge.judge(["Boats", "Is there ice?"], Document(RULES))[1:]
    )


@pytest.mark.parametrize(
    "text",
    [
        "Smoking is prohibited.",
        pytest.param("Boats may be moored overnight.", marks=pytest.mark.xfail(reason="the model takes kin for a yes")),
    ],
)
def test_a_rule_on_something_else_is_no_answer(judge, text):
    assert judge.judge(["Is diving allowed?"], Document(text))[0].verdict is None


def test_a_category_need_not_be_named_in_the_text(judge):
    text = "The keeper saved two penalties, and the home side won the cup."
    choice = judge.choose("What is the topic?", {"cooking": None, "sport": "games and matches"}, Document(text))
    assert (choice.category, quoted(text, choice.best)) == ("sport", text)
    assert sum(choice.probabilities.values()) + choice.none == pytest.approx(1)


@pytest.mark.parametrize(
    "text", ["Das Tauchen ist im ganzen Hafen nicht erlaubt.", "Tauchen: verboten", "港内での潜水は禁止されています。"]
)
def test_it_is_never_sure_of_another_language(judge, text):
    assert judge.judge(["Is diving allowed?"], Document(text))[0].probability <= 0.5
    assert judge.choose("What is it?", {"a rule": None, "a recipe": None}, Document(text)).probability <= 0.5


@pytest.mark.parametrize("text", ["", " \n"])
def test_an_empty_text_states_nothing(judge, text):
    assert judge.judge(["Is there ice?"], Document(text))[0].not_stated == 1
    assert judge.choose("What is it?", {"a rule": None}, Document(text)).category is None


def test_the_longest_statement_and_lead_ins_fit_the_network(judge):
    long = "qzx " * 125
    [found] = judge.judge([long * 3], Document(f"# {long}\n\n{long}:\n1. {long}:\n(a) {long}?\n{long}; {long}"))
    assert found.yes + found.no + found.not_stated == pytest.approx(1)


def test_a_damaged_folder_does_not_open(tmp_path):
    shutil.copytree(BUNDLED, tmp_path / "judge")
    (tmp_path / "judge" / SHORTLIST).write_bytes(b"")
    with pytest.raises(RasorError, match="damaged"):
        Judge.open(tmp_path / "judge")
