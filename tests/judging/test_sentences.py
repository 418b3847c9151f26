from itertools import pairwise
from random import Random

import pytest

from rasor import Document
from rasor._document.passages import cut_passages, whole_parts
from rasor._judging.boxes import in_words
from rasor._judging.sentences import sentences_of


def read(text):
    """Each sentence's words, with those of its lead-ins."""
    found = sentences_of(whole_parts(Document(text)))
    return {each.words: [found[lead].words for lead in each.leads] for each in found}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Pets: ☐ Yes ☒ No", "Pets: No"),
        ("Smoker? [x] Yes [ ] No", "Smoker? Yes"),
        ("Insured Yes ☐ No ☑", "Insured: No"),
        ("Pets: ☐ Yes ☐ No", "Pets: (left blank)"),
        ("Heating: ☒ gas ☐ oil", "Heating: gas: yes, oil: no"),
        ("☐ Storage unit", "Storage unit: no"),
        ("Storage unit ☒", "Storage unit: yes"),
        ("See item [1].", "See item [1]."),
    ],
)
def test_boxes_become_words(line, words):
    assert in_words(line) == words


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_item_has_its_lead_in_and_what_follows_the_list_has_not(line_end):
    text = "You shall not:\n(a) smoke;\n(b) keep a dog which might be a nuisance to the\npublic.\n\nRent is due."
    found = read(text.replace("\n", line_end))
    assert found["(a) smoke;"] == ["You shall not:"]
    assert found["(b) keep a dog which might be a nuisance to the public."] == ["You shall not:"]
    assert found["Rent is due."] == []


def test_a_second_list_drops_the_lead_in_of_the_first():
    found = read("We pay for these things\n- fire\n- theft\n\nWe never pay for these\n- floods\n- war")
    assert found["- theft."] == ["We pay for these things."]
    assert found["- war."] == ["We never pay for these."]


def test_a_clause_keeps_its_title_until_the_next_number():
    found = read("4. Pets. None may be kept.\n5. The rent is due on the first day of each month.")
    assert found["None may be kept."] == ["4. Pets."]
    assert found["5. The rent is due on the first day of each month."] == []


def test_a_row_is_read_with_its_headings():
    assert "Service: Gas, Included: No." in read("| Service | Included |\n|---|---|\n| Water | Yes |\n| Gas | No |")


def test_struck_words_are_not_read():
    assert list(read("Pets are ~~not~~ allowed.")) == ["Pets are allowed."]


@pytest.mark.parametrize("cut", [whole_parts, cut_passages])
def test_any_text_gives_short_sentences_in_order(cut):
    parts = ["word ", "Word. ", "\n", "\n\n", "(a) ", "1. ", ": ", "☒ ", "? ", "| a | b |\n", "x" * 700, "; ", "# "]
    for seed in range(150):
        chance = Random(seed)
        text = "".join(chance.choices(parts, k=chance.randrange(60)))
        found = sentences_of(cut(Document(text)))
        assert all(0 <= each.start < each.end <= len(text) and len(each.words) < 900 for each in found)
        assert all(first.end <= second.start for first, second in pairwise(found))
        assert all(lead < number for number, each in enumerate(found) for lead in each.leads)


def test_a_field_left_blank_is_not_read():
    assert list(read("Name: Ann Lee\nInsured: ☐ Yes ☐ No\nPhone: ________\nTown: Hull")) == [
        "Name: Ann Lee.",
        "Town: Hull.",
    ]


@pytest.mark.parametrize(
    "form",
    [
        "Do you drive?  ☐ Yes  ☒ No\nDo you swim?  ☒ Yes  ☐ No\nDo you cook?  ☐ Yes  ☐ No",
        "|Ask|Yes|No|\n|---|---|---|\n|Do you drive?|☐|☒|\n|Do you swim?|☒|☐|\n|Do you cook?|☐|☐|",
        "| Question | Yes | No |\n|---|---|---|\n| Do you drive? | | X |\n| Do you swim? | x | |",
        "| Do you drive? | No |\n|---|---|\n| Do you swim? | Yes |",
    ],
)
def test_questions_in_columns_keep_their_own_answers(form):
    found = [words.replace("?,", "?") for words in read(form) if words.startswith("Do")]
    assert found == ["Do you drive? No.", "Do you swim? Yes."]
