"""With no model named, each text goes to the bundled model that reads its language."""

import csv
import pickle

import pytest

from rasor import Index, RasorWarning, Reader
from rasor._reading import locate

pytestmark = pytest.mark.filterwarnings("error::rasor.RasorWarning")

QUESTION = "Where does the ferry leave from?"
ENGLISH = "The ferry leaves from Oslo every morning and comes back in the evening."
FERRIES = {
    "de": ("Wo legt die Fähre ab?", "Die Fähre legt jeden Morgen in Kiel ab und kommt erst abends zurück.", "Kiel"),
    "fr": ("D'où part le bac ?", "Le bac part de Calais tous les matins et ne revient que le soir.", "Calais"),
    "es": ("¿De dónde sale el barco?", "El barco sale de Cádiz cada mañana y no vuelve hasta la noche.", "Cádiz"),
    "it": ("Da dove parte il traghetto?", "Il traghetto parte da Bari ogni mattina e torna solo la sera.", "Bari"),
    "nl": (
        "Waar vertrekt de boot?",
        "De boot vertrekt elke ochtend uit Harlingen en komt pas laat terug.",
        "Harlingen",
    ),
    "pt": ("De onde sai o barco?", "O barco sai de Setúbal todas as manhãs e só regressa à noite.", "Setúbal"),
}
GERMAN = FERRIES["de"][1]


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


@pytest.fixture(scope="module")
def named():
    return {name: Reader.load(name) for name in ("fast", "languages")}


@pytest.mark.parametrize("language", FERRIES)
def test_a_text_is_asked_in_english_or_in_its_own_language(reader, language):
    question, text, place = FERRIES[language]
    for asked in (question, QUESTION):
        assert place in reader.answer(asked, text)[0].text.split()


@pytest.mark.parametrize("year", [1999, 2014, 2024, 2031])
def test_a_value_whose_last_token_takes_in_the_views_full_stop(named, year):
    [answer] = named["languages"].answer(
        "What is the invoice date?", f"Rechnungsdatum: 7. Juni {year}\nKunde: Oda Brill"
    )
    assert answer.text == f"7. Juni {year}"


def test_the_languages_that_are_sent_to_the_model_are_those_that_it_learned(named):
    assert set(named["languages"]._scorer.config.language) == {"en", *locate.FOREIGN_LANGUAGES} == {"en", *FERRIES}


def test_each_text_gets_the_score_that_its_own_model_gives(reader, named):
    texts = [(ENGLISH, "fast"), (GERMAN, "languages"), (FERRIES["fr"][1], "languages"), (ENGLISH, "fast")]
    for question in (QUESTION, "Who owns the ferry?"):
        alone = [named[model].answer(question, text)[0] for text, model in texts]
        in_turn = [first for first, *_ in reader.answer_many((question, text) for text, _ in texts)]
        together = reader.answer(question, [text for text, _ in texts], top_k=40)
        for number, own in enumerate(alone):
            among_others = next(each for each in together if each.document == number)
            # Where no document answers, their guesses share one score.
            for found in (in_turn[number], among_others) if question == QUESTION else (in_turn[number],):
                assert (found.text, found.score) == (own.text, pytest.approx(own.score, rel=0.001))


def test_the_second_model_is_opened_once_and_only_when_it_is_needed(monkeypatch):
    opened, open_scorer = [], locate.open_scorer
    monkeypatch.setattr(locate, "open_scorer", lambda at, *how: opened.append(at.path.name) or open_scorer(at, *how))
    reader = pickle.loads(pickle.dumps(Reader.load()))
    reader.answer(QUESTION, ENGLISH)
    assert set(opened) == {"fast"}
    for _ in range(2):
        reader.answer(QUESTION, GERMAN)
    assert opened.count("languages") == 1


def test_a_german_noun_is_no_name_that_a_document_must_hold(reader):
    question, text = "Wie hoch ist die Miete?", "Der Mietzins beträgt jeden Monat 700 Euro und ist vorab zu zahlen."
    [alone] = reader.answer(question, text)
    both = reader.answer(question, [text, "Als Miete sind jeden Monat 900 Euro vorab zu zahlen."], top_k=9)
    assert next(each.score for each in both if each.document == 0) == pytest.approx(alone.score, rel=0.001)


def test_a_named_model_reads_every_text_itself(named):
    with pytest.warns(RasorWarning, match="looks like German"):
        named["fast"].answer(QUESTION, GERMAN)


def test_a_folder_of_several_languages(rasor, tmp_path):
    folder = tmp_path / "bills"
    folder.mkdir()
    bills = {
        "de.txt": "Kundennummer: 5521\nRechnungsnummer: 7710\nZwischensumme: 100,00 €\nGesamtbetrag: 119,00 €\n",
        "en.txt": "Customer number: 3304\nInvoice number: 8122\nSubtotal: $200.00\nTotal amount: $216.00\n",
        "nl.txt": "Klantnummer: 6007\nFactuurnummer: 9345\nSubtotaal: € 300,00\nTotaalbedrag: € 363,00\n",
    }
    for name, text in bills.items():
        (folder / name).write_text(text, encoding="utf-8")
    fields, out = tmp_path / "fields.toml", tmp_path / "table.csv"
    fields.write_text('number = "What is the invoice number?"\n', encoding="utf-8")
    assert rasor("extract", fields, folder, "--out", out).status == 0
    rows = list(csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines()))
    assert [row["number"] for row in rows] == ["7710", "8122", "9345"]
    assert not any("language" in row["check"] for row in rows)
    assert Index.build(folder, tmp_path / "index").ask("Wie lautet die Kundennummer?")[0].text == "5521"
