"""`answer_all`, with the bundled model."""

import json

import pytest

from rasor import Document, Reader, extract
from rasor._reading.enumerations import enumeration_around, number_asked
from rasor._reading.list_words import list_words

FILLER = "The office is painted blue. Its windows face the harbour, and the stairs were mended last spring. " * 4
BULLETS = (
    "Welcome to the club.\n\nYou must bring these documents:\n\n- a passport\n- a birth certificate\n- two photos\n"
)
APART = f"Mara Keane is a director of Acme.\n\n{FILLER}\n\nTom Reed is also a director of Acme.\n\n{FILLER}"


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


@pytest.mark.parametrize(
    ("question", "text", "items"),
    [
        (
            "Who founded Acme?",
            "Acme was founded by Mara Keane, Tom Reed and Ann Holt in 1990.",
            "Mara Keane|Tom Reed|Ann Holt",
        ),
        (
            "Which fruits does the farm grow?",
            "The farm grows apples, pears, and sour cherries.",
            "apples|pears|sour cherries",
        ),
        ("Which documents must I bring?", BULLETS, "a passport|a birth certificate|two photos"),
        ("Who are the directors of Acme?", APART, "Mara Keane|Tom Reed"),
        (
            "Who are the parties?",
            'This Agreement is made between Acme Tools, Inc., a Delaware corporation ("Acme"), and Birch Labs LLC.',
            "Acme Tools, Inc.|Birch Labs LLC",
        ),
        ("Who wrote the manual?", "Mara wrote the manual, and Tom drew the pictures.", "Mara"),
        ("Where is the depot?", "The depot is in Austin, Texas.", "Austin, Texas"),
        ("When does the lease end?", "The lease ends on March 4, 2030.", "March 4, 2030"),
        ("Which country is she from?", "She is from Trinidad and Tobago.", "Trinidad and Tobago"),
        (
            "What is the rent?",
            "Terms:\n\n- The rent is $900.\n- The deposit is $1,800.\n- Parking costs $40.\n",
            "$900",
        ),
        ("Who are the directors of Acme?", FILLER, ""),
        ("Who?", " ", ""),
    ],
)
def test_each_item_has_its_own_offsets_and_score(reader, question, text, items):
    found = reader.answer_all(question, text)
    assert "|".join(answer.text for answer in found) == items
    assert all(text[answer.start : answer.end] == answer.text and 0 < answer.score <= 1 for answer in found)


def test_items_come_from_several_documents_in_their_order(reader):
    texts = ["Tom Reed is a director of Acme.", FILLER, "Mara Keane is a director of Acme."]
    found = reader.answer_all("Who are the directors of Acme?", texts)
    assert [(answer.document, answer.text) for answer in found] == [(0, "Tom Reed"), (2, "Mara Keane")]


def test_a_typed_list(reader):
    fields = {"due": {"question": "On which dates are payments due?", "type": "date", "many": True}}
    text = "The loan was signed on 2 January 2030. Payments are due on 1 March 2030, 1 June 2030 and 1 September 2030."
    [record] = extract(fields, [Document(text)], reader)
    assert [answer.value.month for answer in record["due"]] == [3, 6, 9]


def test_min_score_holds_for_every_item(reader):
    assert reader.answer_all("Which documents must I bring?", BULLETS, min_score=1) == []


def test_ask_all(rasor):
    arguments = "ask", "Who are the directors of Acme?", "--text", APART, "--all"
    assert [each["text"] for each in json.loads(rasor(*arguments, "--json").out)] == ["Mara Keane", "Tom Reed"]
    assert rasor(*arguments, "--top-k", 2).refused("--all")


@pytest.mark.parametrize(
    ("marked", "parts"),
    [
        ("It has [Ann], Bo Li and Cy.", "Ann|Bo Li|Cy"),
        ("It has Ann, [Bo Li] and Cy.", "Ann|Bo Li|Cy"),
        ("It has Ann, Bo Li and [Cy].", "Ann|Bo Li|Cy"),
        ("It costs [1,200 (rent, heat and light) or 900].", "1,200 (rent, heat and light)|900"),
        ("It lasted [between 1990 and 1994].", "between 1990 and 1994"),
        ('She read ["Pride and Prejudice"].', '"Pride and Prejudice"'),
        ("He joined [Johnson & Johnson].", "Johnson & Johnson"),
    ],
)
def test_the_list_around_a_span(marked, parts):
    text = marked.replace("[", "").replace("]", "")
    found = enumeration_around(list_words("en"), text, marked.index("["), marked.index("]") - 1)
    assert "|".join(text[start:end].rstrip(".") for start, end in found.parts) == parts


@pytest.mark.parametrize(
    ("number", "questions"),
    [
        ("several", "Who are the parties?|Which countries border Peru?|List the fees|side effects"),
        ("one", "What is the rent?|Which country won?|When did it end?|What is the name of the series?"),
        ("unknown", "Who signed it?|What did she buy?"),
    ],
)
def test_the_number_that_a_question_asks_for(number, questions):
    assert dict.fromkeys(questions.split("|"), number) == {
        question: number_asked(question) for question in questions.split("|")
    }


FOUNDERS = "Mara Keane|Tom Reed|Ann Holt"


@pytest.mark.parametrize(
    ("question", "text", "items"),
    [
        ("Wer gründete Acme?", "Acme wurde im Jahr 1990 von Mara Keane, Tom Reed und Ann Holt gegründet.", FOUNDERS),
        ("Who founded Acme?", "Acme a été fondée en 1990 par Mara Keane, Tom Reed et Ann Holt.", FOUNDERS),
        ("¿Quiénes fundaron Acme?", "Acme fue fundada en 1990 por Mara Keane, Tom Reed y Ann Holt.", FOUNDERS),
        ("Chi ha fondato Acme?", "Acme è stata fondata nel 1990 da Mara Keane, Tom Reed e Ann Holt.", FOUNDERS),
        ("Wie richtten Acme op?", "Acme werd in 1990 opgericht door Mara Keane, Tom Reed en Ann Holt.", FOUNDERS),
        ("Quem fundou a Acme?", "A Acme foi fundada em 1990 por Mara Keane, Tom Reed e Ann Holt.", FOUNDERS),
        ("Welche Tiere sind erlaubt?", "In der Wohnung sind Katzen, Hunde oder Fische erlaubt.", "Katzen|Hunde|Fische"),
        ("Quels fruits cultive la ferme ?", "La ferme cultive des pommes et des poires.", "des pommes|des poires"),
        ("Où est le dépôt ?", "Le dépôt se trouve à Lyon en France, près de la gare.", "Lyon en France"),
        ("Welcher Verein zahlt?", "Die Kosten trägt der Turn- und Sportverein.", "Turn- und Sportverein"),
    ],
)
def test_lists_in_other_languages(reader, question, text, items):
    assert "|".join(answer.text for answer in reader.answer_all(question, text)) == items


@pytest.mark.parametrize(
    ("several", "one"),
    [
        ("Welche Unterlagen brauche ich?", "Wie hoch ist die Miete?"),
        ("Wer sind die Parteien?", "Welche Adresse hat der Mieter?"),
        ("Quelles sont les parties ?", "Quel est le montant des frais ?"),
        ("¿Qué documentos necesito?", "¿Cuál es el importe?"),
        ("Quali animali sono ammessi?", "Qual è il totale?"),
        ("Welke dieren zijn toegestaan?", "Wat is de huur?"),
        ("Quais são as partes?", "Quando termina o contrato?"),
    ],
)
def test_a_question_in_another_language_shows_whether_it_asks_for_several(several, one):
    assert (number_asked(several), number_asked(one) == "several") == ("several", False)
